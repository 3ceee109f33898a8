package io.tenon.connect.core.sink.buffer;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Packs the key and the row of one record after another, and finds the {@link RecordSchema} of
 * each. For use by one thread.
 */
final class RowPacker {
  private static final int MAX_SCHEMAS = 1024;
  private static final RecordSchema SINGLE_VALUE = RecordSchema.ofSingleValue(null);

  final PackedValues.Writer values = new PackedValues.Writer();

  private final boolean replacesNulls;
  private final SchemaPlans<RecordSchema> structs = new SchemaPlans<>(RecordSchema::of);
  private final SchemaPlans<RecordSchema> singleValues =
      new SchemaPlans<>(RecordSchema::ofSingleValue);
  private final SchemaPlans<Cache<List<String>, RecordSchema>> structParts =
      new SchemaPlans<>(schema -> Caches.bounded(MAX_SCHEMAS));
  private final Cache<MapForm, RecordSchema> maps = Caches.bounded(MAX_SCHEMAS);

  /** Keys and values alternate, so a map usually has the schema of the map before the last. */
  private RecordSchema lastMap = RecordSchema.NONE;

  private RecordSchema mapBeforeLast = RecordSchema.NONE;

  /** Whether the key or the row that was packed last leaves a value out as unchanged. */
  boolean leavesValueOut;

  private record MapForm(List<String> names, @Nullable Schema valueSchema) {}

  RowPacker(boolean replacesNulls) {
    this.replacesNulls = replacesNulls;
  }

  RecordSchema pack(@Nullable Object data, @Nullable Schema schema) {
    leavesValueOut = false;
    if (data == null) {
      return RecordSchema.NONE;
    } else if (data instanceof Struct struct) {
      List<Field> fields = struct.schema().fields();
      for (int i = 0; i < fields.size(); i++) {
        addField(replacesNulls ? struct.get(fields.get(i)) : Rows.get(struct, fields.get(i)));
      }
      return structs.get(struct.schema());
    } else if (data instanceof Map<?, ?> map) {
      List<String> names = new ArrayList<>(map.size());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        names.add(String.valueOf(entry.getKey()));
        addField(entry.getValue());
      }
      return ofMap(names, Rows.memberSchema(schema));
    }
    values.add(data);
    return schema == null ? SINGLE_VALUE : singleValues.get(schema);
  }

  /**
   * Packs the former values of the fields that an update has changed. Returns null if no field has
   * changed.
   */
  @Nullable RecordSchema packChanged(Object before, Object after) {
    List<String> names = new ArrayList<>(2);
    for (String name : Rows.names(before)) {
      Object former = Rows.get(before, name);
      if (!Objects.deepEquals(former, Rows.get(after, name))) {
        names.add(name);
        values.add(former);
      }
    }
    if (names.isEmpty()) {
      return null;
    }
    return before instanceof Struct struct ? ofFields(names, struct.schema()) : ofMap(names, null);
  }

  private void addField(@Nullable Object value) {
    leavesValueOut |= value != null && UnavailableValue.is(value);
    values.add(value);
  }

  private RecordSchema ofFields(List<String> names, Schema struct) {
    Cache<List<String>, RecordSchema> known = structParts.get(struct);
    return known.get(
        names,
        same ->
            new RecordSchema(
                names,
                names.stream()
                    .<@Nullable Schema>map(name -> struct.field(name).schema())
                    .toList()));
  }

  private RecordSchema ofMap(List<String> names, @Nullable Schema valueSchema) {
    RecordSchema schema;
    if (isOf(mapBeforeLast, names, valueSchema)) {
      schema = mapBeforeLast;
    } else {
      schema =
          maps.get(
              new MapForm(names, valueSchema),
              form -> new RecordSchema(names, Collections.nCopies(names.size(), valueSchema)));
    }
    mapBeforeLast = lastMap;
    lastMap = schema;
    return schema;
  }

  private static boolean isOf(RecordSchema map, List<String> names, @Nullable Schema valueSchema) {
    return !names.isEmpty()
        && map.names.equals(names)
        && Objects.equals(map.schemas.get(0), valueSchema);
  }
}
