"""Trains a small MLP with DistributedDataParallel, and compares its losses with one process training on the CPU.

mocknccl run -- torchrun --standalone --nproc-per-node 2 ddp_mlp.py
"""

import copy
import os
from collections.abc import Callable, Iterator
from functools import partial

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

STEPS = 20
SAMPLES_PER_RANK = 32
FEATURES, CLASSES = 16, 4
OPTIMIZERS = {"SGD": partial(torch.optim.SGD, lr=0.2, momentum=0.9), "Adam": partial(torch.optim.Adam, lr=0.01)}


def train(
    model: nn.Module, new_optimizer: Callable[..., torch.optim.Optimizer], inputs: torch.Tensor, labels: torch.Tensor
) -> Iterator[torch.Tensor]:
    optimizer = new_optimizer(model.parameters())
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
        yield loss.detach()


def main() -> None:
    device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
    torch.cuda.set_device(device)
    dist.init_process_group("nccl", device_id=device)
    rank, size = dist.get_rank(), dist.get_world_size()

    torch.manual_seed(0)
    inputs = torch.randn(size * SAMPLES_PER_RANK, FEATURES)
    labels = (inputs @ torch.randn(FEATURES, CLASSES)).argmax(dim=1)
    own_inputs, own_labels = inputs.chunk(size)[rank].to(device), labels.chunk(size)[rank].to(device)

    for name, new_optimizer in OPTIMIZERS.items():
        model = nn.Sequential(nn.Linear(FEATURES, 64), nn.ReLU(), nn.Linear(64, 32), nn.Tanh(), nn.Linear(32, CLASSES))
        replica = DistributedDataParallel(copy.deepcopy(model).to(device))
        losses = torch.stack(list(train(replica, new_optimizer, own_inputs, own_labels)))
        dist.all_reduce(losses, op=dist.ReduceOp.AVG)

        cpu_losses = torch.stack(list(train(model, new_optimizer, inputs, labels)))
        torch.testing.assert_close(losses.cpu(), cpu_losses, rtol=0, atol=1e-4)
        if rank == 0:
            difference = (losses.cpu() - cpu_losses).abs().max()
            print(f"{name}: loss {losses[0]:.4f} -> {losses[-1]:.4f}, at most {difference:.1e} from the CPU's")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
