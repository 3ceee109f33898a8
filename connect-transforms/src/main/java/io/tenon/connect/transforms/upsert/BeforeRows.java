package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.value.Rows;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Builds the whole before image of a Maxwell or Canal update, which lists only the columns that
 * changed.
 */
final class BeforeRows {
  private BeforeRows() {}

  /**
   * Overlays the former values on the new row. A Struct cannot omit a field, so in a Struct a null
   * means that the column did not change.
   */
  static Object of(Object row, Object changed) {
    if (row instanceof Struct struct) {
      Struct former = new Struct(struct.schema());
      for (Field field : struct.schema().fields()) {
        Object value = Rows.get(changed, field.name());
        value = value == null ? Rows.get(struct, field) : value;
        if (value != null) {
          former.put(field, value);
        }
      }
      return former;
    }
    Map<Object, @Nullable Object> former = new LinkedHashMap<>((Map<?, ?>) row);
    Rows.names(changed).forEach(name -> former.put(name, Rows.get(changed, name)));
    return former;
  }
}
