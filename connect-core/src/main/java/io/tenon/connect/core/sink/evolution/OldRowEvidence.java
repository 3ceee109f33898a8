package io.tenon.connect.core.sink.evolution;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.NewColumn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;

/**
 * Finds the time that {@code ADD COLUMN ... DEFAULT now()} gave a source's old rows. It is the same
 * in all of them, and no schema has it. A row is old if its first event since the addition is an
 * update or a delete, and the time is taken once two old rows agree on it.
 *
 * <p>A before image gives the old value itself. An update without one may have set the column, as a
 * trigger does. So such updates agree only if they are in different transactions and leave the same
 * microsecond. Any disagreement ends the search. For use by the writer thread.
 */
final class OldRowEvidence {
  private static final int MAX_KEYS = 100_000;
  private static final int MILLISECOND_DIGITS = 3;

  private final List<NewColumn> added;
  private final List<NewColumn> unknown;
  private final KeyHasher keys;
  private final SinkOptions options;

  /** Hashes bound the memory. A collision only makes an old row count for nothing. */
  private final Set<Integer> changedKeys = new HashSet<>();

  private final Map<String, Sighting> first = new HashMap<>();
  private final Map<String, Object> agreed = new HashMap<>();
  private volatile boolean refuted;

  private record Sighting(Object value, long transaction) {}

  /** The unknown columns are those among the added ones whose old values are sought. */
  OldRowEvidence(
      List<NewColumn> added, List<NewColumn> unknown, KeyHasher keys, SinkOptions options) {
    this.keys = keys;
    this.added = added;
    this.unknown = unknown;
    this.options = options;
  }

  boolean isAbout(List<NewColumn> columns) {
    return added.equals(columns);
  }

  /** Takes every record of a partition, from its first one with the added columns. */
  void add(BufferedRecord record) {
    if (refuted || isConclusive() || !changedKeys.add(keys.hash(record))) {
      return;
    }
    // A row that has changed its key may have had earlier events under the former one.
    if (record.isChangeEvent() && !record.ofFilteredRow() && !keys.isChangedBy(record)) {
      unknown.forEach(column -> add(column, record));
    }
    if (changedKeys.size() >= MAX_KEYS && !isConclusive()) {
      refuted = true;
    }
    if (refuted) {
      changedKeys.clear();
    }
  }

  /** Any thread may call this. */
  boolean isRefuted() {
    return refuted;
  }

  boolean isConclusive() {
    return !refuted && unknown.stream().allMatch(column -> agreed.containsKey(column.name()));
  }

  /** The added columns, with the old rows' values as their defaults. */
  List<NewColumn> columns() {
    return added.stream()
        .map(
            column ->
                agreed.containsKey(column.name())
                    ? column.withDefault(agreed.get(column.name()))
                    : column)
        .toList();
  }

  private void add(NewColumn column, BufferedRecord record) {
    RowValues row = new RowValues(record, options);
    boolean certain = row.knowsFormer(column.name());
    boolean updates = !record.deletes && record.image() == BeforeImage.PARTIAL;
    if (!certain && !(updates && row.has(column.name()))) {
      return;
    }
    Object value = certain ? row.former(column.name()) : row.current(column.name());
    if (value == null) {
      refuted = true;
      return;
    }
    Sighting earlier = first.putIfAbsent(column.name(), new Sighting(value, record.transaction()));
    if (earlier != null && !earlier.value.equals(value)) {
      refuted = true;
    } else if (SourceDefaults.isZeroTime(value)) {
      // No clock gives this time, so the schema's default is a literal after all.
      agreed.put(column.name(), value);
    } else if (!certain && !hasMicroseconds(requireNonNull(column.schema()), value)) {
      refuted = true;
    } else if (earlier != null && (certain || earlier.transaction != record.transaction())) {
      agreed.put(column.name(), value);
    }
  }

  private static boolean hasMicroseconds(Schema schema, Object value) {
    Capacity type = Capacity.of(schema);
    return type != null
        && type.scale() > MILLISECOND_DIGITS
        && Overflow.hasMoreDigits(MILLISECOND_DIGITS, type.scale(), schema).test(value);
  }
}
