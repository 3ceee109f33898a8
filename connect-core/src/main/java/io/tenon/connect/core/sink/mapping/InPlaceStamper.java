package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.table.MergeFunction;
import io.tenon.connect.core.table.MergeSpec;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ValueType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Fills the columns of a row that no field gives: its version, and a one for each count. */
final class InPlaceStamper {
  private final Table table;
  private final int version;
  private final Map<Integer, Object> ones = new HashMap<>();
  private final Coercion schemaless;
  private final SchemaPlans<Coercion> withSchema;

  InPlaceStamper(Table table, MergeSpec mergeSpec) {
    this.table = table;
    version = mergeSpec.version();
    ValueType type = version < 0 ? source -> value -> value : table.columns().get(version).type();
    schemaless = type.from(null);
    withSchema = new SchemaPlans<>(type::from);
    mergeSpec
        .functions()
        .forEach(
            (column, function) -> {
              if (function == MergeFunction.COUNT) {
                ones.put(column, table.columns().get(column).type().from(null).apply(1L));
              }
            });
  }

  void stamp(BufferedRecord record, @Nullable Object[] row, BitSet mentioned) {
    SchemaAndValue given = record.version;
    if (given != null) {
      try {
        row[version] =
            (given.schema() == null ? schemaless : withSchema.get(given.schema()))
                .apply(given.value());
      } catch (BadRecordException e) {
        throw e.at("the version for " + table.name());
      }
      mentioned.set(version);
    }
    ones.forEach(
        (column, one) -> {
          row[column] = one;
          mentioned.set(column);
        });
  }
}
