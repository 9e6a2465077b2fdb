"Compiles kernels as CUDA.jl does, but asks no driver what the GPU is."
module SmemlintCUDAExt

using CUDA: CUDA, CuDeviceArray
using GPUCompiler: GPUCompiler, CompilerConfig, CompilerJob, JuliaContext, LLVM, PTXCompilerTarget
using Smemlint: Smemlint, CUDACompiler, PlainJulia

const Library = parentmodule(CuDeviceArray)
const STAND_IN_ADDRESS = UInt(256)

struct Params <: GPUCompiler.AbstractCompilerParams end
const Job = CompilerJob{PTXCompilerTarget,Params}

GPUCompiler.runtime_module(::Job) = Library
GPUCompiler.method_table(::Job) = Library.method_table
GPUCompiler.kernel_state_type(::Job) = Library.KernelState

# The target would optimise globals here, and so drop a shared array that is only written or only read.
GPUCompiler.finish_module!(::Job, ::LLVM.Module, entry::LLVM.Function) = entry

returns_shared_address(f) =
    (type = LLVM.return_type(LLVM.function_type(f))) isa LLVM.PointerType && LLVM.addrspace(type) == Library.AS.Shared

# The call that gives a shared array its address stays, as only it shows where the array is declared.
function GPUCompiler.compile_method_instance(job::Job)
    compiled = @invoke GPUCompiler.compile_method_instance(job::CompilerJob)
    for f in LLVM.functions(first(compiled))
        if isempty(LLVM.parameters(f)) && returns_shared_address(f)
            delete!(LLVM.function_attributes(f), LLVM.EnumAttribute("alwaysinline"))
        end
    end
    return compiled
end

Smemlint.device_argument(::CUDACompiler, value) = CUDA.cudaconvert(value)

function Smemlint.device_argument(::CUDACompiler, array::Array{T,N}) where {T,N}
    address = reinterpret(Core.LLVMPtr{T,Library.AS.Global}, STAND_IN_ADDRESS)
    return CuDeviceArray{T,N,Library.AS.Global}(address, size(array))
end

Smemlint.library_folders(::CUDACompiler) =
    [Smemlint.library_folders(PlainJulia()); pkgdir.([Library, GPUCompiler, LLVM])]

function Smemlint.compile(::CUDACompiler, kernel, types, architecture)
    digits = match(r"^sm_(\d+)(\d)[af]?$", architecture)
    isnothing(digits) && throw(ArgumentError("architecture must be like \"sm_90\", not \"$architecture\""))
    target = PTXCompilerTarget(cap = VersionNumber(parse.(Int, digits.captures)...), ptx = v"7.8")
    config = CompilerConfig(target, Params(); kernel = true, optimize = false, libraries = false,
                            validate = false, cleanup = false)
    job = CompilerJob(GPUCompiler.methodinstance(typeof(kernel), types), config)
    return JuliaContext() do _
        ir, details = GPUCompiler.compile(:llvm, job)
        (symbol = LLVM.name(details.entry), ir = string(ir))
    end
end

end
