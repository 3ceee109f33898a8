package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Rows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Which column each field of a key or a value goes to, and through which coercion. */
final class FieldBindings {
  private static final int MAX_NAMES = 4096;

  /** The field is not written. */
  static final int IGNORED = -1;

  /** The table has no column for the field. */
  static final int UNKNOWN = -2;

  private final Table table;
  private final List<String> columnNames;
  private final Filter filter;
  private final SchemaPlans<Binding[]> bySchema = new SchemaPlans<>(this::bindAll);
  private final Map<String, Binding> byName = new HashMap<>();

  /** A field's column, or {@link #IGNORED} or {@link #UNKNOWN}. */
  record Binding(String field, @Nullable Schema schema, int column, Coercion coercion) {}

  /** Says whether a field is to be written. Its column is negative if it has none. */
  interface Filter {
    boolean wants(String field, int column);
  }

  /** Takes the fields of one row. */
  interface Receiver {
    void accept(Binding binding, @Nullable Object value);
  }

  FieldBindings(Table table, Filter filter) {
    this.table = table;
    this.columnNames = table.columnNames();
    this.filter = filter;
  }

  /** Hands on each field of a Struct, or of a map with or without a schema. */
  void read(Object row, @Nullable Schema schema, Receiver receiver) {
    if (row instanceof Struct struct) {
      Binding[] bindings = bySchema.get(struct.schema());
      List<Field> fields = struct.schema().fields();
      for (int i = 0; i < bindings.length; i++) {
        receiver.accept(bindings[i], Rows.get(struct, fields.get(i)));
      }
      return;
    }
    Schema valueSchema =
        schema != null && schema.type() == Schema.Type.MAP ? schema.valueSchema() : null;
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) row).entrySet()) {
      receiver.accept(named(String.valueOf(entry.getKey()), valueSchema), entry.getValue());
    }
  }

  @SuppressWarnings("ReferenceEquality") // Another instance only costs a new binding.
  Binding named(String field, @Nullable Schema schema) {
    Binding binding = byName.get(field);
    if (binding == null || binding.schema != schema) {
      if (byName.size() >= MAX_NAMES) {
        byName.clear();
      }
      binding = bind(field, schema);
      byName.put(field, binding);
    }
    return binding;
  }

  private Binding[] bindAll(Schema schema) {
    return schema.fields().stream()
        .map(field -> bind(field.name(), field.schema()))
        .toArray(Binding[]::new);
  }

  private Binding bind(String field, @Nullable Schema schema) {
    int column =
        Names.indexOf(field, columnNames, problem -> new BadRecordException("field " + problem));
    if (!filter.wants(field, column) || (column >= 0 && table.columns().get(column).computed())) {
      return new Binding(field, schema, IGNORED, value -> value);
    }
    return column < 0
        ? new Binding(field, schema, UNKNOWN, value -> value)
        : new Binding(field, schema, column, table.columns().get(column).type().from(schema));
  }
}
