package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.format.KeyWindow;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.core.value.WireValues;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * Turns a key and its window into one row, and back. It leaves the key's own bytes to a format. Not
 * thread-safe.
 */
public final class WindowAdapter {
  /** The starts of windows from 2001 to 2100, by which a window can be told from a key's bytes. */
  private static final long FIRST_LIKELY = 978_307_200_000L;

  private static final long LAST_LIKELY = 4_102_444_800_000L;

  private static final ValueType BOUND = new ScalarTypes(Temporals.UTC_MILLIS).of(Timestamp.SCHEMA);

  private final KeyWindow window;
  private final SchemaPlans<Schema> withWindow;
  private final SchemaPlans<Schema> withoutWindow = new SchemaPlans<>(KeyWindow::removedFrom);

  public WindowAdapter(KeyWindow window) {
    this.window = window;
    withWindow = new SchemaPlans<>(window::addedTo);
  }

  /** Returns advice for a key that could not be read and seems to end in a window, or no text. */
  public static String adviceFor(byte[] key) {
    long start = key.length > Long.BYTES ? new KeyWindow(false, 0).start(key) : 0;
    return start >= FIRST_LIKELY && start <= LAST_LIKELY
        ? ("; the key seems to end in a window, so set " + KeyWindow.TYPE)
            + ", or WINDOW_TYPE in a script"
        : "";
  }

  public SchemaAndValue read(byte[] message, Function<byte[], SchemaAndValue> format) {
    SchemaAndValue key = format.apply(window.strip(message));
    if (key.value() == null) {
      return SchemaAndValue.NULL;
    }
    List<Date> bounds =
        List.of(
            WireValues.timestamp(window.start(message)), WireValues.timestamp(window.end(message)));
    return key.schema() == null ? asMap(key.value(), bounds) : asStruct(key, bounds);
  }

  public byte @Nullable [] write(Object row, Function<SchemaAndValue, byte @Nullable []> format) {
    long start = bound(row, KeyWindow.START);
    long end = window.isSession() ? bound(row, KeyWindow.END) : 0;
    byte[] key =
        format.apply(row instanceof Struct struct ? ownKey(struct) : ownKey((Map<?, ?>) row));
    return key == null ? null : window.append(key, start, end);
  }

  private SchemaAndValue asStruct(SchemaAndValue key, List<Date> bounds) {
    Struct row = new Struct(withWindow.get(key.schema()));
    List<Field> fields = row.schema().fields();
    int own = fields.size() - window.fields().size();
    if (KeyWindow.hasFields(key.schema())) {
      for (Field field : key.schema().fields()) {
        row.put(fields.get(field.index()), Rows.get((Struct) key.value(), field));
      }
    } else {
      row.put(fields.get(0), key.value());
    }
    for (int i = own; i < fields.size(); i++) {
      row.put(fields.get(i), bounds.get(i - own));
    }
    return new SchemaAndValue(row.schema(), row);
  }

  private SchemaAndValue asMap(Object key, List<Date> bounds) {
    Map<Object, @Nullable Object> row =
        new LinkedHashMap<>(key instanceof Map<?, ?> map ? map : Map.of(KeyWindow.BARE_KEY, key));
    List<String> names = window.fields();
    for (int i = 0; i < names.size(); i++) {
      KeyWindow.requireFree(names.get(i), row.containsKey(names.get(i)));
      row.put(names.get(i), bounds.get(i));
    }
    return new SchemaAndValue(null, row);
  }

  private SchemaAndValue ownKey(Struct row) {
    Schema schema = withoutWindow.get(row.schema());
    if (schema.fields().size() == 1 && schema.field(KeyWindow.BARE_KEY) != null) {
      return Rows.find(row, KeyWindow.BARE_KEY);
    }
    Struct key = new Struct(schema);
    schema.fields().forEach(field -> key.put(field, row.getWithoutDefault(field.name())));
    return new SchemaAndValue(schema, key);
  }

  private SchemaAndValue ownKey(Map<?, ?> row) {
    Map<Object, @Nullable Object> key = new LinkedHashMap<>(row);
    key.keySet().removeIf(name -> KeyWindow.isBound(String.valueOf(name)));
    boolean isBare = key.keySet().equals(Set.of(KeyWindow.BARE_KEY));
    return new SchemaAndValue(null, isBare ? key.get(KeyWindow.BARE_KEY) : key);
  }

  private static long bound(Object row, String name) {
    SchemaAndValue bound = Rows.find(row, name);
    if (bound.value() == null) {
      throw new BadRecordException("a windowed key needs a field " + name + " that is not null");
    }
    return WireValues.millis(BOUND.from(bound.schema()).apply(bound.value()));
  }
}
