"""Writes the HDF5 samples beside this script. No Rust dependency can write the format."""

from pathlib import Path

import h5py
import numpy as np

folder = Path(__file__).parent

with h5py.File(folder / "minari.hdf5", "w", libver="latest") as file:
    for number in (2, 10):
        episode = file.create_group(f"episode_{number}")
        episode["observations/pos"] = np.array([[number], [0.5], [1.5]], "f4")
        episode["observations/vel"] = np.array([[7], [8], [9]], "f4")
        episode["actions"] = [1, 0]
        episode["rewards"] = [-1, 20]
        episode["terminations"] = [False, number == 2]
        episode["truncations"] = [False, number == 10]
        episode["infos/prob"] = np.ones(3)

with h5py.File(folder / "d4rl.hdf5", "w") as file:
    states = np.arange(8, dtype="f4").reshape(4, 2)
    file.create_dataset("observations", data=states, compression="gzip")
    file["actions"] = np.array([2, 0, 1, 1], ">f4")
    file["terminals"] = [False, True, False, False]
    file["timeouts"] = [False, False, False, True]

rows = np.arange(40)
steps = {
    "obs": np.column_stack([rows // 4 + 0.5, np.ones(40)]),
    "act": rows % 3,
    "terminated": rows == 24,
}
with h5py.File(folder / "lzf.hdf5", "w", userblock_size=512, libver="latest") as file:
    for name, values in steps.items():
        file.create_dataset(name, data=values, compression="lzf")

with h5py.File(folder / "tianshou.hdf5", "w", libver="latest") as file:
    file.attrs["_size"] = 40
    file["last_index"] = [6]
    for name, values in steps.items():
        file[f"_meta/{name}"] = np.roll(values, 7, axis=0)
