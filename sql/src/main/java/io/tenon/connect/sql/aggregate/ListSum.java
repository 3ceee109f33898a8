package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SUM_LIST. */
record ListSum(ExactSum sum) implements Accumulator {
  @Override
  public void add(Object argument, int weight) {
    for (Object element : (List<?>) argument) {
      if (element != null) {
        sum.add(element, weight);
      }
    }
  }

  @Override
  public void write(BinaryOutput out) {
    sum.write(out);
  }

  @Override
  public void read(BinaryInput state) {
    sum.read(state);
  }

  @Override
  public @Nullable Object result() {
    return sum.result();
  }
}
