"Julia's own code generator, for kernels that reach the GPU through `llvmcall` and inline all they call."
struct PlainJulia end

"CUDA.jl's compiler. The extension that comes with `using CUDA` implements it."
struct CUDACompiler end

current_backend() = isnothing(Base.get_extension(@__MODULE__, :SmemlintCUDAExt)) ? PlainJulia() : CUDACompiler()

"What the kernel receives for an argument of the launch."
device_argument(::PlainJulia, value) = value

"The kernel's `symbol`, and its `ir` before optimisation, which would assume that nothing races."
function compile(::PlainJulia, kernel, types, architecture)
    hasmethod(kernel, types) || throw(MethodError(kernel, types))
    params = Base.CodegenParams(gcstack_arg = false, safepoint_on_entry = false, debug_info_kind = Cint(2))
    ir = sprint() do io
        code_llvm(io, kernel, types; raw = true, dump_module = true, optimize = false, debuginfo = :source, params)
    end
    entry = match(r"^define [^@]*@\"?((?:julia|japi\d)_[^\"(]+)"m, ir)
    isnothing(entry) && throw(CheckError("Julia generated no code for $kernel"))
    return (; symbol = entry[1], ir)
end

base_folder() = normpath(Sys.BINDIR, Base.DATAROOTDIR, "julia", "base")

library_folders(::PlainJulia) =
    [base_folder(); Sys.STDLIB; Sys.BUILD_STDLIB_PATH; joinpath.(DEPOT_PATH, "packages")]

"Julia names the files of Base, and generated code, as if they lay in the current folder."
function with_base_paths(ir)
    relative = r"(?<=!DIFile\(filename: \")(?!/|REPL\[|In\[)"
    return replace(ir, relative => escape_string(base_folder()) * "/")
end
