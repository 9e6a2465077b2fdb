# As much of JSON as smemlint reads and writes. It saves the package a dependency.

write_json(io::IO, value::Real) = print(io, value isa AbstractFloat ? Float64(value) : value)

function write_json(io::IO, text::AbstractString)
    escape(c) = c < ' ' || c in "\"\\" ? "\\u" * string(UInt16(c); base = 16, pad = 4) : string(c)
    print(io, '"', join(escape(c) for c in text), '"')
end

function write_json(io::IO, (key, value)::Pair)
    write_json(io, key)
    print(io, ':')
    write_json(io, value)
end

write_json(io::IO, list::AbstractVector) = print(io, '[', join(sprint.(write_json, list), ','), ']')
write_json(io::IO, object::AbstractDict) = print(io, '{', join(sprint.(write_json, collect(object)), ','), '}')

const JSON_ESCAPES = Dict('b' => '\b', 'f' => '\f', 'n' => '\n', 'r' => '\r', 't' => '\t')
const JSON_WORDS = Dict("true" => true, "false" => false, "null" => nothing)

function read_json(io::IO)
    first = read(skipchars(isspace, io), Char)
    first == '"' && return read_json_string(io)
    first == '[' && return read_json_items(read_json, io, ']')
    first == '{' && return Dict{String,Any}(read_json_items(read_json_member, io, '}'))
    word = string(first)
    while !eof(io) && !(peek(io, Char) in ",]} \n")
        word *= read(io, Char)
    end
    return get(() -> @something(tryparse(Int128, word), parse(Float64, word)), JSON_WORDS, word)
end

function read_json_member(io::IO)
    key = read_json(io)
    readuntil(io, ':')
    return key => read_json(io)
end

function read_json_items(read_item, io::IO, close::Char)
    items = Any[]
    while peek(skipchars(c -> isspace(c) || c == ',', io), Char) != close
        push!(items, read_item(io))
    end
    read(io, Char)
    return items
end

function read_json_string(io::IO)
    text = IOBuffer()
    while (next = read(io, Char)) != '"'
        if next == '\\'
            code = read(io, Char)
            next = code == 'u' ? Char(parse(UInt16, String(read(io, 4)); base = 16)) : get(JSON_ESCAPES, code, code)
        end
        write(text, next)
    end
    return String(take!(text))
end
