package io.tenon.connect.core.sink.evolution;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.PackedValues;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.ColumnRenames;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Keys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the key that a record's row has in one description of a table. It coerces the key's fields
 * alone, so it also takes a record that cannot be assembled. For use by the writer thread.
 */
final class KeyHasher {
  private final Table table;
  private final List<Integer> key;
  private final ColumnRenames renames;
  private final boolean prefersRow;
  private @Nullable RecordSchema lastKey;
  private @Nullable RecordSchema lastRow;

  /** In the order of the record's values. */
  private List<KeyField> fields = List.of();

  /** The index counts the record's values, and the part counts the columns of the table's key. */
  private record KeyField(int index, int part, Coercion coercion) {}

  KeyHasher(Table table, List<Integer> key, SinkOptions options) {
    this.table = table;
    this.key = key;
    renames = options.renames().of(table.name());
    prefersRow = options.keyMode() != SinkOptions.KeyMode.RECORD_KEY;
  }

  /** All the keys that the table cannot hold have the same hash. */
  int hash(BufferedRecord record) {
    RecordSchema row = requireNonNullElse(record.row, RecordSchema.NONE);
    try {
      if (!record.key.equals(lastKey) || !row.equals(lastRow)) {
        fields = plan(record.key, row);
        lastKey = record.key;
        lastRow = row;
      }
      return Keys.identity(coercedKey(record.values())).hashCode();
    } catch (BadRecordException | MisconfigurationException fitsNoRow) {
      return 0;
    }
  }

  /** Whether the record is an update whose before image has another key. */
  boolean isChangedBy(BufferedRecord record) {
    RecordSchema changed = record.changed();
    return changed != null && key.stream().anyMatch(column -> fieldOf(column, changed) >= 0);
  }

  private Object[] coercedKey(PackedValues.Reader values) {
    Object[] parts = new Object[key.isEmpty() ? fields.size() : key.size()];
    Object value = null;
    int read = 0;
    for (KeyField field : fields) {
      while (read <= field.index) {
        value = values.next();
        read++;
      }
      if (value != null && !UnavailableValue.is(value)) {
        parts[field.part] = field.coercion.apply(value);
      }
    }
    return parts;
  }

  private List<KeyField> plan(RecordSchema recordKey, RecordSchema row) {
    List<KeyField> found = new ArrayList<>();
    // In a table with no key, only the records' own keys tell the source's rows apart.
    for (int i = 0; key.isEmpty() && i < recordKey.schemas.size(); i++) {
      found.add(new KeyField(i, i, value -> value));
    }
    for (int part = 0; part < key.size(); part++) {
      int column = key.get(part);
      int inKey = recordKey.isSingleValue() && key.size() == 1 ? 0 : fieldOf(column, recordKey);
      int inRow = fieldOf(column, row);
      if (inRow >= 0 && (prefersRow || inKey < 0)) {
        found.add(
            new KeyField(recordKey.schemas.size() + inRow, part, coercion(column, row, inRow)));
      } else if (inKey >= 0) {
        found.add(new KeyField(inKey, part, coercion(column, recordKey, inKey)));
      }
    }
    found.sort(Comparator.comparingInt(KeyField::index));
    return found;
  }

  private Coercion coercion(int column, RecordSchema schema, int field) {
    return table.columns().get(column).type().from(schema.schemas.get(field));
  }

  private int fieldOf(int column, RecordSchema schema) {
    List<String> columns = table.columnNames();
    for (int i = 0; i < schema.names.size(); i++) {
      if (renames.columnOf(schema.names.get(i), schema.names, columns) == column) {
        return i;
      }
    }
    return -1;
  }
}
