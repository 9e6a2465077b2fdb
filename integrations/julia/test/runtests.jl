using Smemlint
using Test

# Where CUDA.jl is installed, the same tests run through its compiler.
if isnothing(Base.find_package("CUDA"))
    include("device.jl")
    using .Device
    Smemlint.device_argument(::Smemlint.PlainJulia, array::Array{T}) where {T} =
        CuDeviceArray(reinterpret(Core.LLVMPtr{T,1}, UInt(256)), size(array))
else
    using CUDA
    using CUDA: atomic_add!
end

const LIBRARIES = [joinpath(@__DIR__, "device.jl")]
const DATA = zeros(Float32, 64)

check(kernel, args...; options...) = Smemlint.check(kernel, args...; libraries = LIBRARIES, options...)

"Each finding's rule, with the comment that ends its line."
marks(result) = [finding.rule => last(split(readlines(finding.file)[finding.line], "# ")) for finding in result]

function mirror(x, synchronised)
    tile = CuStaticSharedArray(Float32, 64)
    t = threadIdx().x
    tile[t] = x[t]
    synchronised && sync_threads()
    x[t] = tile[65 - t] # mirror
    return
end

@testset "a missing barrier" begin
    result = check(mirror, DATA, false; threads = 64)
    @test marks(result) == ["shared-race" => "mirror"]
    @test occursin("thread (1,1,1) reads tile[64]", result[1].message)
    @test occursin("sync_threads()", string(result))
    @test isempty(check(mirror, DATA, true; threads = 64))
end

function count_positive(x, ::Val{atomically}) where {atomically}
    tally = CuStaticSharedArray(Int32, 1)
    t = threadIdx().x
    t == 1 && (tally[1] = 0)
    sync_threads()
    if x[t] > 0
        atomically ? atomic_add!(pointer(tally, 1), Int32(1)) : (tally[1] += Int32(1)) # count
    end
    sync_threads()
    x[t] = tally[1]
    return
end

@testset "a missing atomic" begin
    @test marks(check(count_positive, DATA, Val(false); threads = 64)) == ["missing-atomic" => "count"]
    @test isempty(check(count_positive, DATA, Val(true); threads = 64))
end

function clear_checked()
    tile = CuStaticSharedArray(Float32, (4, 8))
    tile[threadIdx().x, threadIdx().y] = 0 # checked
    return
end

function clear_view()
    tile = CuStaticSharedArray(Float32, 32)
    part = @inbounds view(tile, 1:4)
    part[threadIdx().x] = 0 # view
    return
end

function clear_unchecked()
    tile = CuStaticSharedArray(Float32, 32)
    @inbounds tile[threadIdx().x] = 0 # unchecked
    return
end

function clear_one_too_many()
    tile = CuStaticSharedArray(Float32, 32)
    if threadIdx().x == 1
        tile[33] = 0 # constant
    end
    return
end

@testset "an overrun" begin
    @test marks(check(clear_checked; threads = (4, 9))) == ["out-of-bounds" => "checked"]
    @test isempty(check(clear_checked; threads = (4, 8)))
    @test marks(check(clear_view; threads = 5)) == ["out-of-bounds" => "view"]
    @test isproved(check(clear_view; threads = 4))
    unchecked = check(clear_unchecked; threads = 33)
    @test marks(unchecked) == ["out-of-bounds" => "unchecked"]
    @test occursin("tile[33], past the end of 'Float32 tile[32]'", unchecked[1].message)
    @test marks(check(clear_one_too_many; threads = 2)) == ["out-of-bounds" => "constant"]
end

function reverse_into(out, x)
    tile = CuStaticSharedArray(Float32, 64)
    t = threadIdx().x
    t <= length(x) && (tile[t] = x[t])
    sync_threads()
    out[t] = tile[65 - t] # reverse
    return
end

@testset "an unwritten read" begin
    @test marks(check(reverse_into, DATA, DATA[1:60]; threads = 64)) == ["uninitialized-read" => "reverse"]
    @test isempty(check(reverse_into, DATA, DATA; threads = 64))
end

function stage(x)
    cells = CuDynamicSharedArray(Float32, blockDim().x)
    cells[threadIdx().x] = x[threadIdx().x]
    return
end

@testset "too few dynamic bytes" begin
    threads = 64
    result = @smemlint threads shmem = 64 libraries = LIBRARIES stage(DATA) # launch
    @test marks(result) == ["dynamic-size-too-small" => "launch"]
    @test isempty(@smemlint threads blocks = 2 shmem = sizeof(DATA) libraries = LIBRARIES stage(DATA))
end

function add_upper_half()
    s = CuStaticSharedArray(Int32, 4)
    tid = threadIdx().x
    fill!(s, Int32(1))
    sync_threads()
    for _ in 1:2
        atomic_add!(pointer(s, tid), s[tid + 2]) # add
        sync_threads()
    end
    return
end

@testset "atomics beside plain reads" begin
    @test isproved(check(add_upper_half; threads = 2))
    @test unique(last.(marks(check(add_upper_half; threads = 3)))) == ["add"]
end

function leave_early(x)
    tile = CuStaticSharedArray(Float32, 64)
    t = threadIdx().x
    t > length(x) && return
    tile[t] = x[t]
    sync_threads()
    x[t] = tile[1]
    return
end

function skip_barrier(x)
    if threadIdx().x <= length(x)
        sync_threads() # skipped
    end
    return
end

@testset "only an early return excuses a missed barrier" begin
    @test isempty(check(leave_early, DATA[1:40]; threads = 64))
    @test marks(check(skip_barrier, DATA[1:40]; threads = 64)) == ["divergent-barrier" => "skipped"]
end

function silenced()
    tile = CuStaticSharedArray(Float32, 4)
    tile[threadIdx().x] = 0 # NOLINT(out-of-bounds)
    return
end

@testset "NOLINT" begin
    @test isempty(check(silenced; threads = 5))
end

@testset "what cannot be checked throws" begin
    @test_throws "at most 1024 threads" check(clear_unchecked; threads = 2048)
    @test_throws "cannot be given a String" check(stage, "text")
    withenv("SMEMLINT" => "/nowhere/smemlint") do
        @test_throws "cannot find the program" check(clear_unchecked)
    end
end

@testset "JSON" begin
    value = Dict("text" => "a \"\\\n\u00e9", "list" => Any[1, -2.5, true, Any[]])
    @test Smemlint.read_json(IOBuffer(sprint(Smemlint.write_json, value))) == value
end

@testset "the manual's example" begin
    manual = read(joinpath(@__DIR__, "..", "..", "..", "docs", "julia.md"), String)
    block(language) = match(Regex("```$language\n(.*?)```", "s"), manual)[1]
    mktempdir() do folder
        example = replace(block("julia"), "using CUDA, " => "using ", "@smemlint" => "@smemlint libraries=LIBRARIES")
        write(joinpath(folder, "shift.jl"), example)
        result = cd(() -> include(joinpath(folder, "shift.jl")), folder)
        documented = match(r"^(\S+):(\d+): .*\[(.*)\]$"m, block("text"))
        @test [(f.file, string(f.line), f.rule) for f in result] == [Tuple(documented.captures)]
    end
end
