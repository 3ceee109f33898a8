package io.tenon.connect.transforms.select;

import io.tenon.connect.core.changelog.FilteredRow;
import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.select.Placement.Place;
import io.tenon.connect.transforms.sql.Input;
import io.tenon.connect.transforms.sql.Projection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * The compiled clauses of a query, and its options. For one thread.
 *
 * @param items null if rows stay as they are
 */
record Plan(
    Predicate<Input> where,
    List<String> whereColumns,
    @Nullable Projection items,
    boolean explodes,
    Placement placement,
    OnFiltered onFiltered,
    QueryOptions.Dropped dropped,
    RawData raw) {

  /** What a row gives. That is the row itself, the same object, if the items leave it as it is. */
  List<Object> rows(Input input, Object row) {
    if (!where.test(input)) {
      return List.of();
    }
    return items == null ? List.of(row) : items.rows(input);
  }

  /** A delete that takes the place of this row, with what the items make of the row. */
  <R extends ConnectRecord<R>> R deleteOf(R delete, Reading reading) {
    return FilteredRow.attach(delete, () -> projected(delete, reading, reading.row()));
  }

  /** The items do to a row that an earlier filter has left out what they do to any other. */
  <R extends ConnectRecord<R>> R withFilteredRowProjected(R record, Reading reading) {
    return items == null ? record : FilteredRow.map(record, row -> projected(record, reading, row));
  }

  private @Nullable Object projected(
      ConnectRecord<?> record, Reading reading, @Nullable Object row) {
    try {
      return items == null || !Rows.isRow(row)
          ? row
          : items.formerRow(new Input(record, reading.key(), Records.row(row)), false);
    } catch (MisconfigurationException lacksAFieldOfAnotherProductsTransform) {
      return row;
    }
  }

  /** The record at another place, with its value as it came. */
  <R extends ConnectRecord<R>> R moved(R record, Place place) {
    return place.key() == null && Objects.equals(place.topic(), record.topic())
        ? record
        : written(record, place, new SchemaAndValue(record.valueSchema(), record.value()));
  }

  /** The value is null for a tombstone. */
  <R extends ConnectRecord<R>> R withValue(R record, Place place, @Nullable Object value) {
    return written(record, place, raw.asValue(record, place.topic(), Records.row(value)));
  }

  private <R extends ConnectRecord<R>> R written(R record, Place place, SchemaAndValue value) {
    SchemaAndValue key = place.key();
    return Records.with(
        record, place.topic(), key == null ? null : raw.asKey(record, place.topic(), key), value);
  }
}
