"""Solves and integrals as functions of PyTorch, which its gradients pass through."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from .field import Field
from .form import Form
from .integral import Integral


def _tensor(value: Any) -> torch.Tensor:
    return torch.from_dlpack(value) if isinstance(value, Field) else torch.as_tensor(value, dtype=torch.float64)


def _load(owner: Form | Integral, targets: Sequence[Field | str], tensors: Sequence[torch.Tensor]) -> None:
    for target, tensor in zip(targets, tensors, strict=True):
        if isinstance(target, str):
            owner.set(**{target: tensor.tolist()})
        elif not torch.equal(own := _tensor(target), tensor.to(own)):
            target.assign(tensor.detach().to(own).contiguous())


class _Solve(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, form: Form, inputs: Sequence[Field | str], options: Any, *tensors: torch.Tensor) -> Any:
        _load(form, inputs, tensors)
        form.solve(**options)
        solution = tuple(_tensor(field.copy()) for field in form.fields)
        context.form, context.inputs = form, inputs
        context.save_for_backward(*tensors, *solution)
        return solution if len(solution) > 1 else solution[0]

    @staticmethod
    def backward(context: Any, *slopes: torch.Tensor) -> Any:
        form, inputs, saved = context.form, context.inputs, context.saved_tensors
        # The form may have been solved for other inputs since.
        _load(form, [*inputs, *form.fields], saved)
        loads = [Field(field.space, slope.contiguous()) for field, slope in zip(form.fields, slopes, strict=True)]
        found = form.gradient(loads, inputs)
        return None, None, None, *(_tensor(slope).to(like) for slope, like in zip(found, saved, strict=False))


class _Integrate(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, integral: Integral, inputs: Sequence[Field | str], *tensors: torch.Tensor) -> Any:
        _load(integral, inputs, tensors)
        context.integral, context.inputs = integral, inputs
        context.save_for_backward(*tensors)
        return _tensor(integral.value()).to(tensors[0].device)

    @staticmethod
    def backward(context: Any, slope: torch.Tensor) -> Any:
        _load(context.integral, context.inputs, context.saved_tensors)
        pairs = zip(context.inputs, context.saved_tensors, strict=True)
        return None, None, *(slope.to(like) * _tensor(context.integral.partial(each)).to(like) for each, like in pairs)


def solver(form: Form, *inputs: Field | str, **options: Any) -> Callable[..., Any]:
    """A function from a tensor for each of some inputs of a form to the `array` of each unknown.

    An input is a Field or the name of numbers. The options are those of `Form.solve`.
    """
    return lambda *tensors: _Solve.apply(form, inputs, options, *tensors)  # type: ignore[no-untyped-call, unused-ignore]


def integrator(integral: Integral, *inputs: Field | str) -> Callable[..., Any]:
    """A function from a tensor for each of some Fields or numbers of an Integral to its value."""
    return lambda *tensors: _Integrate.apply(integral, inputs, *tensors)  # type: ignore[no-untyped-call, unused-ignore]
