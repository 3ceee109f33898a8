package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** COLLECT_SET over a stream: each value, with the least position at which it has appeared. */
final class FirstAppearances implements Accumulator {
  private final SortKey values;
  private final Map<byte[], byte[]> positions = new TreeMap<>(Arrays::compareUnsigned);

  FirstAppearances(SortKey values) {
    this.values = values;
  }

  /** Returns the argument for one row. */
  static byte[] argument(byte[] value, byte[] position) {
    return new BinaryOutput().writeSized(value).writeSized(position).toByteArray();
  }

  @Override
  public void add(Object argument, int weight) {
    readAppearance(new BinaryInput((byte[]) argument));
  }

  @Override
  public void write(BinaryOutput out) {
    out.writeLong(positions.size());
    positions.forEach((value, position) -> out.writeSized(value).writeSized(position));
  }

  @Override
  public void read(BinaryInput state) {
    for (int i = state.readInt(); i > 0; i--) {
      readAppearance(state);
    }
  }

  @Override
  public Object result() {
    return positions.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Arrays::compareUnsigned))
        .map(entry -> values.last(entry.getKey()))
        .toList();
  }

  private void readAppearance(BinaryInput in) {
    positions.merge(in.readSized(), in.readSized(), BinaryOperator.minBy(Arrays::compareUnsigned));
  }
}
