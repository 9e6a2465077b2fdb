"builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "_QPk"}> ({
    %0 = "cuf.shared_memory"() <{in_type = !fir.array<4xf32>, operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> !fir.ref<!fir.array<4xf32>> loc("a.cuf":2:3)
    %1:2 = "hlfir.declare"(%0) : (!fir.ref<!fir.array<4xf32>>) -> (!fir.ref<!fir.array<4xf32>>, !fir.ref<!fir.array<4xf32>>) loc("a.cuf":2:3)
    %2 = "hlfir.designate"(%1#0, %9) <{is_triplet = array<i1: false>, operandSegmentSizes = array<i32: 1, 0, 1, 0, 0, 0>}> : (!fir.ref<!fir.array<4xf32>>, i64) -> !fir.ref<f32> loc("a.cuf":3:3)
    %3 = "nvvm.vote.sync"(%8, %7) <{kind = #nvvm<vote_sync_kind any>}> : (i32, i1) -> i1 loc("a.cuf":4:3)
    "cuf.data_transfer"(%8, %6) <{transfer_kind = #cuf.cuda_transfer<host_device>}> : (i32, !fir.ref<i32>) -> () loc("a.cuf":5:3)
    "cuf.kernel"(%9) <{n = 1 : i64}> ({
    ^bb0(%arg0: index loc("a.cuf":6:3)):
      "fir.end"() : () -> () loc("a.cuf":6:3)
    }) : (index) -> () loc("a.cuf":6:3)
    "cuf.kernel_launch"(%8, %8, %8, %8, %8, %8) <{callee = @_QPk, operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 1, 0, 0, 0>}> : (i32, i32, i32, i32, i32, i32) -> () loc("a.cuf":7:3)
  }) {cuf.launch_bounds = #cuf.launch_bounds<maxTPB = 256 : i64>, cuf.proc_attr = #cuf.cuda_proc<global>} : () -> () loc("a.cuf":1:1)
}) : () -> () loc("a.cuf":0:0)
