import numpy as np
import pytest

from outlier_widget.support.arrays import signed_log


@pytest.mark.filterwarnings("error")
def test_the_signed_log_of_a_huge_value_is_infinite_with_no_warning():
    logs = signed_log(np.array([-1e30, -3.0, 0.0, 1e30]))
    np.testing.assert_allclose(logs, [-np.inf, np.arcsinh(-3), 0, np.inf], rtol=1e-6)
