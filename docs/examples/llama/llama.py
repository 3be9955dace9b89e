"""Continues a prompt with a Llama model, always taking the likeliest token."""

import argparse
import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import IO, Any

import model
from model import Refusal

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_QUESTION = "What is the capital of France, and what is it known for?"
NPY_HEADER_BYTES = 128


def up_to(most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 to {most}")
        return int(text)

    return parse


def id_list(text: str) -> list[int]:
    if not re.fullmatch(r" *[0-9]{1,18}( *, *[0-9]{1,18})* *", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 1,2,3")
    return [int(word) for word in text.split(",")]


def device_name(text: str) -> str:
    if not re.fullmatch("cpu|cuda(:[0-9]{1,4})?", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not cpu, cuda or cuda:N")
    return text


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="llama", description=__doc__, allow_abbrev=False)
    add, either = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--model", default=DEFAULT_MODEL, help="a folder, or a name on the hub (%(default)s)")
    either("--prompt", metavar="TEXT", help="text to continue")
    either("--chat", metavar="TEXT", help="a question, put by the model's chat template")
    either("--ids", type=id_list, metavar="1,2,3", help="tokens to continue, with no early stop")
    add("--tokens", type=up_to(1 << 24), default=64, metavar="N", help="the most new ones (64)")
    add("--threads", type=up_to(256), metavar="N", help="for each rank (its share of the CPUs)")
    add("--ranks", type=up_to(64), default=1, metavar="N", help="processes that share the weights")
    add("--device", type=device_name, default="cpu", help="cpu or cuda:N")
    add("--logits", type=Path, metavar="FILE.npy", help="saves what each new token was picked from")
    add("--program", default=Path(__file__).parent / "build/llama", help="the built decoder")
    return parser.parse_args()


def encode(options: argparse.Namespace, folder: Path, tokenizer: Any) -> list[int]:
    is_chat = options.prompt is None
    text = DEFAULT_QUESTION if is_chat and options.chat is None else options.prompt or options.chat
    if re.search("[\ud800-\udfff]", text or ""):
        raise Refusal("the prompt is not UTF-8")
    text = model.as_question(folder, text) if is_chat else text or ""
    return list(tokenizer.encode(text, add_special_tokens=not is_chat).ids)


def run_ranks(program: str, job: dict[str, Any], files: list[int]) -> Generator[str, None, None]:
    """Yields the lines of rank 0, as they come."""
    environment = os.environ | {"OPF_JOB": secrets.token_hex(8)}
    with contextlib.ExitStack() as cleanup:
        ranks, complaints = [], []
        for rank in range(job["ranks"]):
            given, said = (cleanup.enter_context(tempfile.TemporaryFile("w+")) for _ in range(2))
            given.writelines(f"{name} {value}\n" for name, value in job.items())
            given.seek(0)
            process = subprocess.Popen(
                [program, str(rank)], stdin=given, stdout=subprocess.PIPE, stderr=said,
                pass_fds=files, env=environment, text=True,
            )  # fmt: skip
            ranks.append(cleanup.enter_context(process))
            cleanup.callback(process.kill)
            complaints.append(said)
        yield from ranks[0].stdout or []
        reasons = []
        for rank, (process, said) in enumerate(zip(ranks, complaints, strict=True)):
            if status := process.wait():
                said.seek(0)
                reasons.append(said.read().strip() or f"rank {rank} ended with status {status}")
        if reasons:
            raise Refusal("\n".join(dict.fromkeys(reasons)))


@contextlib.contextmanager
def npy_file(path: Path, columns: int) -> Iterator[IO[bytes]]:
    """For rows of f32. The path gets them all, or stays as it was."""
    if path.is_dir() or not path.parent.is_dir():
        raise Refusal(f"--logits is '{path}', but must name a file in a folder that exists")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with open(Path(folder, "logits"), "wb", buffering=0) as file:
            file.write(bytes(NPY_HEADER_BYTES))
            yield file
            shape = ((file.tell() - NPY_HEADER_BYTES) // 4 // columns, columns)
            header = f"{dict(descr='<f4', fortran_order=False, shape=shape)!s:117}\n".encode()
            file.seek(0)
            file.write(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header)
        os.replace(file.name, path)


def show(lines: Iterator[str], prompt: list[int], tokenizer: Any, repeats_prompt: bool) -> None:
    tokens, shown, summary = list(prompt), 0, ""

    def print_news(is_last: bool) -> None:
        nonlocal shown
        text = tokenizer.decode(tokens) if tokenizer else ",".join(map(str, tokens[len(prompt) :]))
        if is_last or not text.endswith("\ufffd"):  # a character may take several tokens
            print(text[shown:], end="\n" if is_last else "", flush=True)
            shown = len(text)

    if tokenizer and not repeats_prompt:
        shown = len(tokenizer.decode(prompt))
    for line in lines:
        if " " in line:
            summary = line
        else:
            tokens.append(int(line))
            print_news(False)
    print_news(True)
    *seconds, digest = summary.split()
    counts = {"prompt": len(prompt), "decode": len(tokens) - len(prompt) - 1}
    print()
    for (part, count), time in zip(counts.items(), seconds, strict=True):
        if count:
            print(f"{part}: {count} tokens, {count / float(time):.2f} tokens/s")
    print(f"logits: {digest}")


def main() -> None:
    options = parse_options()
    folder = model.fetch(options.model)
    job = model.read_config(folder)
    files, tensors = model.open_tensors(folder)
    tokenizer = None if options.ids else model.read_tokenizer(folder)
    prompt = options.ids or encode(options, folder, tokenizer)
    if not prompt:
        raise Refusal("the prompt is empty")
    if max(prompt) >= job["vocab_size"]:
        raise Refusal(f"the prompt has the id {max(prompt)}, but vocab_size is {job['vocab_size']}")
    if len(prompt) + options.tokens - 1 > job["max_position_embeddings"]:
        raise Refusal(
            f"a prompt of {len(prompt)} and --tokens {options.tokens} do not fit in"
            f" max_position_embeddings, {job['max_position_embeddings']}"
        )

    stops = model.stop_tokens(folder) if tokenizer else []
    share = max(1, len(os.sched_getaffinity(0)) // options.ranks) if options.ranks > 1 else 0
    job |= {
        "prompt": " ".join(map(str, [len(prompt), *prompt])),
        "stops": " ".join(map(str, [len(stops), *stops])),
        "tokens": options.tokens,
        "threads": options.threads or share,
        "ranks": options.ranks,
        "device": options.device,
        "logits": -1,
    }
    with contextlib.ExitStack() as cleanup:
        if options.logits:
            job["logits"] = cleanup.enter_context(
                npy_file(options.logits, job["vocab_size"])
            ).fileno()
            files.append(job["logits"])
        lines = run_ranks(options.program, job | tensors, files)
        cleanup.callback(lines.close)
        show(lines, prompt, tokenizer, repeats_prompt=options.prompt is not None)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except (KeyboardInterrupt, BrokenPipeError):
        os._exit(130)
    except (Refusal, OSError, ImportError) as reason:
        sys.exit(f"llama: {reason}")
