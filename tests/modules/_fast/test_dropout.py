import pytest
import torch

from allennlp_dgot.modules._fast import Dropout, accelerate
from allennlp_dgot.modules._fast.dropout import FastDropout


@pytest.mark.parametrize("p", [0.1, 0.5])
def test_the_stated_share_is_dropped_and_the_rest_scaled(p):
    torch.manual_seed(0)
    ones = torch.ones(401, 499, requires_grad=True)
    output = Dropout(p)(ones)
    assert (output == 0).float().mean().item() == pytest.approx(p, abs=0.004)
    assert output.unique().tolist() == pytest.approx([0, 1 / (1 - p)], rel=1e-4)
    output.sum().backward()
    assert torch.equal(ones.grad, output)


def test_masks_follow_torchs_seed():
    dropout, ones = Dropout(0.5), torch.ones(100)
    torch.manual_seed(1)
    first, second = dropout(ones), dropout(ones)
    torch.manual_seed(1)
    assert torch.equal(dropout(ones), first) and not torch.equal(first, second)


def test_edge_cases_are_torchs():
    ones = torch.ones(50)
    assert torch.equal(Dropout(0.5).eval()(ones), ones) and torch.equal(Dropout(0.0)(ones), ones)
    assert not Dropout(1.0)(ones).any()
    assert Dropout(0.5)(torch.ones(0, 3)).shape == (0, 3)
    assert Dropout(0.5)(ones.bfloat16()).dtype == torch.bfloat16
    assert Dropout(0.5, inplace=True)(ones) is ones and not ones.all()


def test_accelerate_swaps_nested_layers_and_keeps_the_state():
    inner = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Dropout(0.3))
    model = torch.nn.Sequential(inner, torch.nn.Dropout2d()).eval()
    keys = list(model.state_dict())
    assert accelerate(model) is model and list(model.state_dict()) == keys
    assert (type(inner[1]), inner[1].p, inner[1].training) == (Dropout, 0.3, False)
    assert type(model[1]) is torch.nn.Dropout2d


def test_the_context_gives_functional_dropout_the_same_masks():
    ones = torch.ones(100)
    torch.manual_seed(1)
    expected = Dropout(0.3)(ones)
    torch.manual_seed(1)
    with FastDropout():
        assert torch.equal(torch.nn.functional.dropout(ones, 0.3), expected)
        assert torch.equal(torch.nn.functional.dropout(ones, 0.3, training=False), ones)
