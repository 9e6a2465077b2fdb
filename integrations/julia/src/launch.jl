# The arguments of a launch, as docs/modules.md describes them.

"A value of such a type is known from the type, and is no parameter of the compiled kernel."
isghost(value) = value isa Type || Base.issingletontype(typeof(value))

function describe_arguments(kernel, values)
    method = which(kernel, Tuple{map(Core.Typeof, values)...})
    declared = string.(Base.method_argnames(method))
    parameters, arguments = Dict{String,Any}[], Dict{String,Any}[]
    for (index, value) in enumerate((kernel, values...))
        isghost(value) && continue
        isbits(value) || throw(CheckError(
            "a kernel cannot be given a $(typeof(value)); an Array stands in for a CuArray after `using CUDA`"))
        parameter = Dict{String,Any}("name" => declared[min(index, end)])
        isprimitivetype(typeof(value)) || (parameter["bytes"] = sizeof(typeof(value)))
        for (offset, type, scalar) in scalars_of(value, 0)
            push!(arguments, Dict("parameter" => length(parameters), "offset" => offset,
                                  "type" => type, "value" => scalar))
        end
        push!(parameters, parameter)
    end
    return parameters, arguments
end

"The offset, type and value of each scalar in `value` that smemlint can use."
function scalars_of(value, offset)
    @nospecialize
    if value isa Union{Ptr,Core.LLVMPtr}
        return [(offset, "pointer", Int(reinterpret(UInt, value) != 0))]
    elseif value isa Union{Bool,Base.BitInteger64,Enum}
        return [(offset, "i$(8sizeof(value))", Int128(Integer(value)))]
    elseif value isa Union{Float32,Float64} && isfinite(value)
        return [(offset, "f$(8sizeof(value))", value)]
    end
    return [scalar for index in 1:nfields(value)
            for scalar in scalars_of(getfield(value, index), offset + fieldoffset(typeof(value), index))]
end
