# The parts of a GPU library that the tests' kernels use, written with `llvmcall`. They carry
# CUDA.jl's names and give IR of the same shape, but need no package.
module Device

using Core: LLVMPtr

export CuDeviceArray, CuDynamicSharedArray, CuStaticSharedArray
export atomic_add!, blockDim, sync_threads, threadIdx

struct CuDeviceArray{T,N,Space} <: DenseArray{T,N}
    ptr::LLVMPtr{T,Space}
    dims::Dims{N}
end

const IR_TYPES = Dict(Int32 => "i32", Int64 => "i64", Float32 => "float", Float64 => "double")

"An expression that runs `body`, in a module that also holds `declarations`."
function inline_ir(signature, body, result, arguments...; declarations = "")
    text = "$declarations\ndefine $signature alwaysinline {\n$body\n}"
    types = Tuple{first.(arguments)...}
    return :(Base.@inline; Base.llvmcall(($text, "entry"), $result, $types, $(last.(arguments)...)))
end

@generated function special(::Val{name}) where {name}
    register = "i32 @llvm.nvvm.read.ptx.sreg.$name()"
    inline_ir("i32 @entry()", "%v = call $register\nret i32 %v", Int32; declarations = "declare $register")
end

@inline threadIdx() = (x = special(Val(Symbol("tid.x"))) + Int32(1), y = special(Val(Symbol("tid.y"))) + Int32(1))
@inline blockDim() = (x = special(Val(Symbol("ntid.x"))), y = special(Val(Symbol("ntid.y"))))

@generated function sync_threads()
    barrier = "void @llvm.nvvm.barrier0()"
    inline_ir("void @entry()", "call $barrier\nret void", Cvoid; declarations = "declare $barrier")
end

@generated function dynamic_bytes()
    body = """%v = call i32 asm sideeffect "mov.u32 \$0, %dynamic_smem_size;", "=r"()\nret i32 %v"""
    inline_ir("i32 @entry()", body, UInt32)
end

@generated function shared_pointer(::Type{T}, ::Val{cells}) where {T,cells}
    type = "addrspace(3) global [$(cells * sizeof(T)) x i8]"
    variable = cells == 0 ? "external $type" : "internal $type zeroinitializer"
    inline_ir("ptr addrspace(3) @entry()", "ret ptr addrspace(3) @shmem", LLVMPtr{T,3};
              declarations = "@shmem = $variable, align 32")
end

@inline function CuStaticSharedArray(::Type{T}, dims) where {T}
    return CuDeviceArray(shared_pointer(T, Val(prod(dims))), (dims...,))
end

@inline function CuDynamicSharedArray(::Type{T}, dims) where {T}
    @boundscheck if prod(dims) * sizeof(T) > dynamic_bytes()
        throw(BoundsError())
    end
    return CuDeviceArray(shared_pointer(T, Val(0)), (Int.(dims)...,))
end

@generated function element(base::LLVMPtr{T,Space}, index::Int) where {T,Space}
    address = "ptr addrspace($Space)"
    body = "%q = getelementptr $(IR_TYPES[T]), $address %p, i64 %i\nret $address %q"
    inline_ir("$address @entry($address %p, i64 %i)", body, base, base => :base, Int => :index)
end

@generated function load(address::LLVMPtr{T,Space}) where {T,Space}
    type, operand = IR_TYPES[T], "ptr addrspace($Space) %p"
    inline_ir("$type @entry($operand)", "%v = load $type, $operand\nret $type %v", T, address => :address)
end

@generated function store(address::LLVMPtr{T,Space}, value::T) where {T,Space}
    operands = "$(IR_TYPES[T]) %v, ptr addrspace($Space) %p"
    inline_ir("void @entry($operands)", "store $operands\nret void", Cvoid, T => :value, address => :address)
end

@generated function atomic_add!(address::LLVMPtr{T,Space}, value::T) where {T,Space}
    type = IR_TYPES[T]
    operands = "ptr addrspace($Space) %p, $type %v"
    body = "%old = atomicrmw $(T <: Integer ? "add" : "fadd") $operands acq_rel\nret $type %old"
    inline_ir("$type @entry($operands)", body, T, address => :address, T => :value)
end

Base.size(array::CuDeviceArray) = array.dims
Base.IndexStyle(::Type{<:CuDeviceArray}) = IndexLinear()
@inline Base.pointer(array::CuDeviceArray, index::Integer) = element(array.ptr, Int(index) - 1)

Base.@propagate_inbounds function Base.getindex(array::CuDeviceArray, index::Integer)
    @boundscheck checkbounds(array, index)
    return load(pointer(array, index))
end

Base.@propagate_inbounds function Base.setindex!(array::CuDeviceArray{T}, value, index::Integer) where {T}
    @boundscheck checkbounds(array, index)
    store(pointer(array, index), convert(T, value))
    return array
end

end
