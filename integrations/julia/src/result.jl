"The kernel could not be checked."
struct CheckError <: Exception
    message::String
end

Base.showerror(io::IO, error::CheckError) = print(io, "smemlint: ", error.message)

"A finding. Its properties are the fields of smemlint's JSON report: `rule`, `line`, `message`, ..."
struct Finding
    fields::Dict{String,Any}
end

Base.propertynames(finding::Finding) = Symbol.(keys(getfield(finding, :fields)))
Base.getproperty(finding::Finding, name::Symbol) = getfield(finding, :fields)[string(name)]

function Base.show(io::IO, finding::Finding)
    print(io, "$(finding.file):$(finding.line): $(finding.severity): $(finding.message) [$(finding.rule)]")
    for note in finding.related
        place = get(note, "line", 0) == 0 ? "" : "$(note["file"]):$(note["line"]): "
        print(io, "\n", place, note["role"] == "help" ? "help" : "note", ": ", note["message"])
    end
end

"The findings of a check. `kernel` holds the report's entry for the kernel: `status`, `reason`, ..."
struct Result <: AbstractVector{Finding}
    findings::Vector{Finding}
    kernel::Dict{String,Any}
end

function Result(report::AbstractDict)
    isempty(report["kernels"]) &&
        throw(CheckError(join((error["message"] for error in report["errors"]), "\n")))
    kernel = only(report["kernels"])
    kernel["status"] in ("checked", "partial") || throw(CheckError(kernel["reason"]))
    return Result(Finding[Finding(fields) for fields in report["findings"]], kernel)
end

Base.size(result::Result) = size(result.findings)
Base.getindex(result::Result, index::Int) = result.findings[index]

"Whether the launch is right for all contents of its arrays."
isproved(result::Result) = isempty(result) && result.kernel["proved"]::Bool

function Base.show(io::IO, result::Result)
    foreach(finding -> println(io, finding), result)
    print(io, result.kernel["name"], ": ", isproved(result) ? "proved" : result.kernel["status"])
    isempty(result.kernel["reason"]) || print(io, ": ", result.kernel["reason"])
end

Base.show(io::IO, ::MIME"text/plain", result::Result) = show(io, result)
