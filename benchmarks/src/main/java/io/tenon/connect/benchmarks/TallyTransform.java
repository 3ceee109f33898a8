package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** Counts each record in a {@link Tally}, and drops it. */
public final class TallyTransform implements Transformation<SinkRecord> {
  private @Nullable Tally tally;

  public TallyTransform() {}

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public void configure(Map<String, ?> options) {
    tally = new Tally(String.valueOf(options.get("report")), Order.JOINED);
  }

  @Override
  public @Nullable SinkRecord apply(SinkRecord record) {
    Struct value = (Struct) record.value();
    List<Field> fields = value.schema().fields();
    Object[] values = new Object[fields.size()];
    Arrays.setAll(values, i -> value.get(fields.get(i)));
    requireNonNull(tally).add(values);
    return null;
  }

  @Override
  public void close() {}
}
