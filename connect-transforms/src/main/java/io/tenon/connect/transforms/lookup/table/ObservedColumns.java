package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.converters.json.schema.JsonTranslation;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.FineTimeSchemas;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a table's records have had. Each record that brings a new column or type is kept
 * as a sample, so that a resumed store can derive its columns without storing schemas. For use by
 * one thread.
 */
public final class ObservedColumns {
  private static final int MAX_COLUMNS = 2_000;

  /**
   * The first record that had some column, or some type of a column. It is stored as JSON, so the
   * names of these components are part of the stored format.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record SampleRecord(long timestamp, byte[] row) {}

  /**
   * A column, with the type that it has in the latest sample.
   *
   * @param schema null if the format is schemaless
   * @param inValue whether the column is read from the value, and not from the key
   */
  public record Entry(String name, @Nullable Schema schema, boolean inValue) {}

  private record SampleColumns(long timestamp, List<Entry> entries) {}

  private final List<String> joinColumns;

  /** The join columns that may be nested fields. Each that a record has counts as a column. */
  private final List<String> paths;

  private final List<SampleRecord> samples = new ArrayList<>();
  private final List<SampleColumns> sampleColumns = new ArrayList<>();
  private final Set<Entry> seen = new HashSet<>();
  private final SchemaPlans<AtomicBoolean> keysSeen =
      new SchemaPlans<>(schema -> new AtomicBoolean());
  private final SchemaPlans<AtomicBoolean> valuesSeen =
      new SchemaPlans<>(schema -> new AtomicBoolean());
  private List<Entry> columns = List.of();

  public ObservedColumns(RowDecoder decoder, List<String> joinColumns, List<SampleRecord> stored) {
    this.joinColumns = joinColumns;
    paths = joinColumns.stream().filter(name -> name.contains(".")).toList();

    add(Long.MIN_VALUE, entries(decoder.declaredKey(), decoder.declaredValue()));
    for (SampleRecord sample : stored) {
      StoredRow row = StoredRow.read(sample.row);
      samples.add(sample);
      add(sample.timestamp, entries(decoder.key(row), decoder.value(row)));
    }
  }

  /** Returns the same instance until a column is added or changed. */
  public List<Entry> columns() {
    return columns;
  }

  public List<SampleRecord> samples() {
    return samples;
  }

  /** Whether a key column or a join column has ever held an array or a row. */
  boolean hasNestedKeys(RowDecoder decoder) {
    for (SampleRecord sample : samples) {
      StoredRow row = StoredRow.read(sample.row);
      RecordColumns key = decoder.key(row);
      RecordColumns value = decoder.value(row);
      if (Stream.concat(
              key.columns().stream().map(column -> key.get(column.name())),
              joinColumns.stream().map(value::get))
          .anyMatch(column -> Json.isNested(column.value()))) {
        return true;
      }
    }
    return false;
  }

  void observe(long timestamp, StoredRow row, RecordColumns key, RecordColumns value) {
    boolean keyIsKnown = isKnown(key, keysSeen, false);
    if (isKnown(value, valuesSeen, true) && keyIsKnown) {
      return;
    }
    List<Entry> entries = entries(key, value);
    if (!seen.containsAll(entries)) {
      if (seen.size() + entries.stream().filter(entry -> !seen.contains(entry)).count()
          > MAX_COLUMNS) {
        throw new BadRecordException(
            "the table would have more than "
                + MAX_COLUMNS
                + " columns; name those to keep in value.format.schema");
      }
      samples.add(new SampleRecord(timestamp, row.bytes()));
      add(timestamp, entries);
    }
  }

  private boolean isKnown(RecordColumns side, SchemaPlans<AtomicBoolean> schemas, boolean inValue) {
    if (side.data() instanceof Struct struct) {
      return schemas.get(struct.schema()).getAndSet(true);
    }
    return side.columns(paths).stream()
        .allMatch(field -> seen.contains(new Entry(field.name(), field.schema(), inValue)));
  }

  private void add(long timestamp, List<Entry> entries) {
    seen.addAll(entries);
    sampleColumns.add(new SampleColumns(timestamp, entries));
    sampleColumns.sort(Comparator.comparingLong(SampleColumns::timestamp));
    Map<String, Entry> byName = new LinkedHashMap<>();
    sampleColumns.forEach(
        form -> form.entries.forEach(entry -> byName.merge(entry.name, entry, this::preferred)));
    columns = List.copyOf(byName.values());
  }

  /**
   * The later column wins, except that a join column of the key wins over a value column of the
   * same name. Rows are stored under the key's column.
   */
  private Entry preferred(Entry earlier, Entry later) {
    return !earlier.inValue
            && later.inValue
            && joinColumns.stream().anyMatch(later.name::equalsIgnoreCase)
        ? earlier
        : new Entry(later.name, commonType(earlier.schema, later.schema), later.inValue);
  }

  /**
   * A later type replaces an earlier one, unless a converter chose either for one message's value.
   * The column must then hold the values of both.
   */
  private static @Nullable Schema commonType(@Nullable Schema earlier, @Nullable Schema later) {
    if (earlier == null || later == null || earlier.equals(later)) {
      return later;
    } else if (JsonTranslation.isAmended(earlier) || JsonTranslation.isAmended(later)) {
      return JsonTranslation.AMENDED_TEXT;
    }
    return FineTimeSchemas.inMillis(earlier).equals(later) ? earlier : later;
  }

  private List<Entry> entries(RecordColumns key, RecordColumns value) {
    return Stream.concat(
            key.columns(paths).stream()
                .map(field -> new Entry(field.name(), field.schema(), false)),
            value.columns(paths).stream()
                .map(field -> new Entry(field.name(), field.schema(), true)))
        .toList();
  }
}
