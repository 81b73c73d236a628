from contextlib import nullcontext

import pytest
import torch
import transformers

from allennlp_dgot.modules._fast.padding import SkipPadding


def mask_of(*lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths).unsqueeze(1)


@pytest.mark.parametrize("target_lengths", [(2, 7, 3), (5, 2, 1), (3, 1, 2)])
def test_loss_and_gradients_stay_the_same(tiny_models, target_lengths):
    torch.manual_seed(0)
    bart = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny_models / "bart-base").double()
    masks = mask_of(1, 5, 3), mask_of(*target_lengths)
    ids, labels = (torch.randint(5, 400, mask.shape) for mask in masks)

    def loss_and_gradients(context):
        with context:
            loss = bart(ids, masks[0], labels=labels.masked_fill(~masks[1], -100)).loss
        return loss, *torch.autograd.grad(loss, list(bart.parameters()))

    expected = loss_and_gradients(nullcontext())
    torch.testing.assert_close(loss_and_gradients(SkipPadding(*masks)), expected)


def test_padding_is_not_computed():
    mask = mask_of(1, 4)
    with SkipPadding(mask):
        outputs = torch.nn.Linear(3, 2)(torch.full((2, 4, 3), torch.nan))
    assert torch.equal(outputs.isnan().any(dim=-1), mask)
