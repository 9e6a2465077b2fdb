"Checks the shared memory of CUDA.jl kernels, with no GPU."
module Smemlint

using InteractiveUtils: code_llvm

export @smemlint, isproved

include("json.jl")
include("result.jl")
include("compile.jl")
include("launch.jl")

"""
    Smemlint.check(kernel, args...; threads=1, blocks=1, shmem=0) -> Result

Check one launch of `kernel`, without running it. `args` are as for `@cuda`, but an `Array` can stand
in for a `CuArray`. The result is the list of findings, so a test reads `@test isempty(result)`.

Further keywords: `architecture`, such as `"sm_80"`; `opt_in`, the limit that the program sets to use
more than 48 KiB; and `libraries`, files or folders whose faults are reported at the calling line.
Throws a `CheckError` if the kernel cannot be checked.
"""
function check(kernel, args...; threads = 1, blocks = 1, shmem::Integer = 0,
               architecture::AbstractString = "sm_90", opt_in::Union{Integer,Nothing} = nothing,
               libraries = String[], source::LineNumberNode = caller())
    backend = current_backend()
    values = map(value -> device_argument(backend, value), args)
    compiled = compile(backend, kernel, Tuple{map(Core.Typeof, values)...}, architecture)
    parameters, arguments = describe_arguments(kernel, values)
    launch = Dict{String,Any}("grid" => [blocks...], "block" => [threads...], "sharedBytes" => shmem,
                              "arguments" => arguments, "file" => abspath(string(source.file)),
                              "line" => max(source.line, 1))
    isnothing(opt_in) || (launch["optInBytes"] = opt_in)
    description = Dict(
        "version" => 1, "language" => "julia", "module" => "kernel.ll", "architecture" => architecture,
        "libraries" => abspath.([library_folders(backend); libraries]),
        "kernels" => [Dict("symbol" => compiled.symbol, "name" => string(nameof(kernel)),
                           "parameters" => parameters, "launches" => [launch])])
    return analyse(description, with_base_paths(compiled.ir))
end

"""
    @smemlint [threads=...] [blocks=...] [shmem=...] kernel(args...)

`Smemlint.check`, written as for `@cuda`.
"""
macro smemlint(expressions...)
    Meta.isexpr(get(expressions, length(expressions), nothing), :call) ||
        throw(ArgumentError("@smemlint must end with a call of the kernel"))
    keywords = map(expressions[1:end-1]) do option
        option isa Symbol && return Expr(:kw, option, esc(option))
        Meta.isexpr(option, :(=)) || throw(ArgumentError("expected `name=value`, not `$option`"))
        return Expr(:kw, option.args[1], esc(option.args[2]))
    end
    return :(check($(esc.(last(expressions).args)...); source = $(QuoteNode(__source__)), $(keywords...)))
end

function caller()
    frames = filter(frame -> !startswith(string(frame.file), @__DIR__), stacktrace())
    return isempty(frames) ? LineNumberNode(1, :none) : LineNumberNode(frames[1].line, frames[1].file)
end

function find_program()
    name = get(ENV, "SMEMLINT", "smemlint")
    return @something Sys.which(name) throw(CheckError(
        "cannot find the program '$name': put smemlint on PATH, or its path in SMEMLINT"))
end

"smemlint would look for it beside the description, which lies in a temporary folder."
function configuration(folder = pwd())
    file = joinpath(folder, ".smemlint.yaml")
    isfile(file) && return ["--config", file]
    return dirname(folder) == folder ? String[] : configuration(dirname(folder))
end

function analyse(description, ir)
    output, errors = IOBuffer(), IOBuffer()
    mktempdir() do folder
        path = joinpath(folder, "kernel.smemlint.json")
        open(io -> write_json(io, description), path, "w")
        write(joinpath(folder, "kernel.ll"), ir)
        command = `$(find_program()) --format=json $(configuration()) $path`
        run(pipeline(ignorestatus(command); stdout = output, stderr = errors))
    end
    position(output) > 0 || throw(CheckError(strip(String(take!(errors)))))
    return Result(read_json(seekstart(output)))
end

end
