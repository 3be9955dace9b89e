"""The back end of torch.distributed, on ranks that are forked so that they share their imports."""

import datetime
import functools
import multiprocessing
import os
import signal
import tempfile
import time
import warnings

import opforge
import opforge.torch
import torch
import torch._dynamo
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.nn.parallel import DistributedDataParallel
from torch.testing import assert_close
from torch_checks import refuses, run_checks

warnings.simplefilter("ignore", FutureWarning)  # later releases have new names for some calls
SIZE = 3
RANKS = range(SIZE)
Op = dist.ReduceOp
LAYOUTS = [
    torch.clone,
    lambda x: x.T.contiguous().T,
    lambda x: x.repeat_interleave(2, -1)[..., ::2],
    lambda x: torch.cat([x, x], -1)[..., : x.shape[-1]],
]


def part(rank, dtype=torch.float32, rows=SIZE):
    return ((torch.arange(rows * 4).view(rows, 4) + rank * 3) % 5).to(dtype)


def layouts():
    """Each rank has another one."""
    return LAYOUTS[dist.get_rank() :] + LAYOUTS[: dist.get_rank()]


def check_reductions():
    rank = dist.get_rank()
    merges = {Op.SUM: torch.add, Op.PRODUCT: torch.mul, Op.MIN: torch.min, Op.MAX: torch.max}
    bitwise = {Op.BAND: torch.bitwise_and, Op.BOR: torch.bitwise_or, Op.BXOR: torch.bitwise_xor}
    for dtype in torch.float32, torch.bfloat16, torch.int64, torch.uint8, torch.bool:
        for op, merge in (merges | ({} if dtype.is_floating_point else bitwise)).items():
            wanted = functools.reduce(merge, [part(r, dtype) for r in RANKS])
            for layout in layouts():
                x, share = layout(part(rank, dtype)), layout(torch.zeros(1, 4, dtype=dtype))
                dist.reduce_scatter_tensor(share, x, op)
                assert torch.equal(share[0], wanted[rank])
                dist.reduce_scatter(share.zero_(), list(x.split(1)), op)
                assert torch.equal(share[0], wanted[rank])
                dist.reduce(x, 1, op)
                assert torch.equal(x, wanted if rank == 1 else part(rank, dtype))
                dist.all_reduce(x.copy_(part(rank, dtype)), op)
                assert torch.equal(x, wanted)
    for x, wanted in [
        (torch.tensor(float(rank)), 1),
        (torch.nn.Parameter(torch.tensor([rank * 2.0])), 2),
        (torch.tensor([rank * 1j]), 1j),
    ]:
        work = dist.all_reduce(x, Op.AVG, async_op=True)
        assert work.wait() and work.is_completed() and x.item() == wanted
        assert work.get_future().wait()[0].data_ptr() == x.data_ptr()
    dist.all_reduce(torch.empty(0))
    large = torch.full((1 << 20,), rank + 1.0)
    dist.all_reduce(large)
    assert large.eq(6).all()


def check_moves():
    rank = dist.get_rank()
    for dtype in torch.float16, torch.bool, torch.complex64, torch.float8_e4m3fnuz:
        parts = [part(r, dtype) for r in RANKS]

        def same(found, wanted):
            assert torch.equal(found.to(torch.complex64), wanted.to(torch.complex64))

        for layout in layouts():
            own, whole = layout(parts[rank]), layout(part(9, dtype, SIZE * SIZE))
            dist.all_gather_into_tensor(whole, own)
            same(whole, torch.cat(parts))
            for gather in dist.all_gather, lambda slots, own: dist.gather(own, slots, dst=2):
                has_slots = rank == 2 or gather is dist.all_gather
                slots = [layout(part(9, dtype)) for _ in RANKS] if has_slots else None
                gather(slots, own)
                same(torch.cat(slots or parts), torch.cat(parts))
            dist.broadcast(own, 2)
            same(own, parts[2])
            dist.scatter(own, list(map(layout, parts[::-1])) if rank == 1 else None, src=1)
            same(own, parts[2 - rank])
    whole = torch.full((SIZE, 2), rank)
    dist.all_gather_into_tensor(whole, whole[rank])
    assert whole[:, 1].tolist() == [0, 1, 2]
    dist.barrier()


def check_objects():
    rank, gathered = dist.get_rank(), [None] * SIZE
    objects = [{"é" * r: r} for r in RANKS]
    dist.all_gather_object(gathered, objects[rank])
    assert gathered == objects
    gathered = [None] * SIZE if rank == 1 else None
    dist.gather_object(objects[rank], gathered, dst=1)
    assert gathered == (objects if rank == 1 else None)
    sent = list(objects) if rank == 2 else [None] * SIZE
    dist.broadcast_object_list(sent, src=2)
    assert sent == objects
    dist.scatter_object_list(own := [None], objects if rank == 0 else None)
    assert own == [objects[rank]]


def check_groups():
    rank = dist.get_rank()
    assert dist.get_backend() == "opforge"
    for members in [0, 2], [1], [1, 2]:
        group, x = dist.new_group(members), torch.tensor([10.0**rank])
        if rank in members:
            dist.all_reduce(x, group=group)
            assert x == sum(10**r for r in members)
            dist.broadcast(x.fill_(rank), members[-1], group)
            assert x == members[-1]
            dist.destroy_process_group(group)
    x = torch.arange(SIZE) + 10 * rank
    dist.all_to_all_single(y := torch.empty_like(x), x, group=dist.new_group(backend="gloo"))
    assert y.tolist() == [rank + 10 * r for r in RANKS]


def check_functional_collectives():
    rank, world = dist.get_rank(), dist.group.WORLD
    total = sum(map(part, RANKS))
    assert torch.equal(functional.all_reduce(part(rank), "sum", world), total)
    assert torch.equal(
        functional.reduce_scatter_tensor(part(rank), "sum", 0, world)[0], total[rank]
    )
    assert torch.equal(
        functional.all_gather_tensor(part(rank), 1, world), torch.cat(list(map(part, RANKS)), 1)
    )
    both = functional.all_reduce_coalesced([part(rank), torch.ones(1)], "sum", world)
    assert torch.equal(both[0], total) and both[1] == SIZE


class Norm(torch.nn.RMSNorm):
    def forward(self, x):
        return opforge.rms_norm(x, self.weight)


def model_and_batch(norm=Norm):
    torch.manual_seed(3)
    layers = torch.nn.Linear(5, 12), torch.nn.Tanh(), torch.nn.Linear(12, 7), norm(7)
    return torch.nn.Sequential(*layers), torch.randn(2 * SIZE, 5)


def trained(model, batch):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    for _ in range(3):
        optimizer.zero_grad()
        model(batch).sin().mean().backward()
        optimizer.step()
    return [
        each.full_tensor() if hasattr(each, "placements") else each for each in model.parameters()
    ]


def wanted_weights():
    """Of one process, with PyTorch's own norm."""
    return trained(*model_and_batch(lambda size: torch.nn.RMSNorm(size, 1e-6)))


def check_ddp():
    for options in {}, {"find_unused_parameters": True, "gradient_as_bucket_view": True}:
        model, batch = model_and_batch()
        with torch.no_grad():
            model[0].weight += dist.get_rank()  # DDP starts from rank 0's
        wrapped = DistributedDataParallel(model, **options)
        assert_close(trained(wrapped, batch.chunk(SIZE)[dist.get_rank()]), wanted_weights())


def check_fsdp2():
    model, batch = model_and_batch()
    mesh = init_device_mesh("cpu", (SIZE,))
    for module in model[0], model[3], model:
        fully_shard(module, mesh=mesh)
    assert_close(trained(model, batch.chunk(SIZE)[dist.get_rank()]), wanted_weights())


def check_tensor_parallelism():
    model, batch = model_and_batch()
    mesh = init_device_mesh("cpu", (SIZE, 1), mesh_dim_names=("tensor", "data"))["tensor"]
    plan = {"0": ColwiseParallel(), "2": RowwiseParallel()}
    assert_close(trained(parallelize_module(model, mesh, plan), batch), wanted_weights())
    sharded = distribute_tensor(batch, mesh, [Shard(1)])
    for placement in Shard(0), Replicate():
        assert torch.equal(sharded.redistribute(mesh, [placement]).full_tensor(), batch)


def check_compiled_collectives():
    rank = dist.get_rank()

    def step(x, group):
        opforge.collective_barrier(group)
        return opforge.collective_gather(functional.all_reduce(x, "sum", dist.group.WORLD), group)

    function = torch.compile(step, fullgraph=True, backend="aot_eager", dynamic=True)
    with opforge.Group("compiled", rank, SIZE) as group:
        for rows in 2, 5:
            total = sum(part(r, rows=rows) for r in RANKS)
            assert torch.equal(function(part(rank, rows=rows), group), total.repeat(SIZE, 1))


def check_what_it_lacks():
    rank, x = dist.get_rank(), torch.ones(SIZE)
    for said, call in {
        "no all-to-all": lambda: dist.all_to_all_single(x, x),
        "has no all-to-all": lambda: dist.all_to_all([x] * SIZE, [x] * SIZE),
        "back end has no all-to-all": lambda: functional.all_to_all_single(
            x, None, None, dist.group.WORLD
        ),
        "no send or recv": lambda: dist.send(x, (rank + 1) % SIZE),
        "has no send or recv": lambda: dist.recv(x),
    }.items():
        refuses(said, call, kind=RuntimeError)
    refuses("rank", dist.all_reduce, torch.ones(rank + 1), kind=dist.DistBackendError)
    dist.all_reduce(x)
    assert x.tolist() == [3, 3, 3]
    for said, odd, op in [
        ("only CPU tensors, but this one is on meta", x.to("meta"), Op.SUM),
        ("only dense tensors", x.to_sparse(), Op.SUM),
        ("no ReduceOp.AVG of torch.int8", x.char(), Op.AVG),
    ]:
        group = dist.new_group()  # the others hear of it at once
        refuses(said, dist.all_reduce, odd if rank == 1 else x, op, group, kind=RuntimeError)


def check_roots_and_merges_that_differ():
    rank, x = dist.get_rank(), torch.ones(2)
    for call in [
        lambda: dist.reduce(x, (rank + 1) % SIZE),
        lambda: dist.gather(x, None, (rank + 1) % SIZE),
        lambda: dist.all_reduce(x.byte(), Op.MAX if rank == 1 else Op.SUM),
    ]:
        refuses("differ in instance_key", call, kind=dist.DistBackendError)
    group = dist.new_group()
    refuses("the root is 5", lambda: dist.reduce(x, group=group, group_dst=5))


def check_autograd_and_inference_mode_see_nothing():
    weight, held = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * held).sum()
    dist.broadcast(held, 0)
    dist.all_reduce(held, Op.MAX)
    loss.backward()
    with torch.inference_mode():
        strided, narrow = torch.ones(2, 3).T, torch.ones(2, dtype=torch.uint8)
    for tensor in strided, narrow:
        dist.all_reduce(tensor)
        assert (tensor == SIZE).all()


def check_a_timeout():
    group = dist.new_group([1, 2], timeout=datetime.timedelta(seconds=30))
    if dist.get_rank() == 1:
        options = dist.BarrierOptions()
        options.timeout = datetime.timedelta(seconds=0.05)
        refuses("the global ranks [1, 2]", group.barrier, options, kind=TimeoutError)
    dist.barrier()


def start(folder, name, rank):
    store = dist.FileStore(f"{folder}/{name}", SIZE)
    timeout = datetime.timedelta(seconds=240)
    dist.init_process_group("opforge", store=store, rank=rank, world_size=SIZE, timeout=timeout)


def on_several_hosts(folder, rank):
    from opforge import _process_group

    real = _process_group._place
    _process_group._place = lambda: real() if rank < 2 else "another boot"
    refuses("one host", start, folder, "hosts", rank, kind=RuntimeError)
    _process_group._place = real


def work(folder, rank, killed_at):
    torch.set_num_threads(1)
    start(folder, "first", rank)
    run_checks(globals(), is_loud=rank == 0)
    dist.destroy_process_group()
    on_several_hosts(folder, rank)

    start(folder, "last", rank)
    dist.barrier()
    if rank == 1:
        time.sleep(0.1)
        killed_at.value = time.monotonic()
        os.kill(os.getpid(), signal.SIGKILL)
    refuses("rank 1", dist.all_reduce, torch.ones(1), kind=opforge.GroupError)
    print(f"rank {rank} heard of the death after {time.monotonic() - killed_at.value:.2f} s")


with tempfile.TemporaryDirectory() as scratch:
    forking = multiprocessing.get_context("fork")
    when = forking.RawValue("d")
    ranks = [forking.Process(target=work, args=(scratch, r, when)) for r in RANKS]
    for each in ranks:
        each.start()
    for each in ranks:
        each.join()
assert [each.exitcode for each in ranks] == [0, -signal.SIGKILL, 0]
print("checked")
