package io.tenon.connect.jdbc.postgres;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Cell;
import io.tenon.connect.jdbc.dialect.Readout;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** How a column's text becomes its Connect value. */
record ColumnReader(Readout readout, @Nullable ColumnReader element) {
  static ColumnReader of(PostgresType type, Temporals temporals) {
    if (type.element() != null) {
      ColumnReader element = of(type.element(), temporals);
      return new ColumnReader(
          new Readout(SchemaBuilder.array(element.schema()).optional().build(), text -> text),
          element);
    }
    Readout readout =
        switch (type.family()) {
          case BOOL -> Readout.BOOLEAN;
          case INT2 -> Readout.INT16;
          case INT4 -> Readout.INT32;
          case INT8 -> Readout.INT64;
          case FLOAT4 -> Readout.FLOAT32;
          case FLOAT8 -> Readout.FLOAT64;
          case NUMERIC -> decimal(type.modifier());
          case BYTEA -> Readout.BYTES;
          case TEXT, TEXT_FORM -> Readout.TEXT;
          case UUID -> Readout.UUID;
          case JSON, JSONB -> Readout.JSON;
          case DATE -> Readout.date(temporals);
          case TIME -> Readout.time(temporals);
          case TIMESTAMP -> Readout.timestamp(temporals);
          case TIMESTAMPTZ -> Readout.instant(temporals);
        };
    return new ColumnReader(readout, null);
  }

  Schema schema() {
    return readout.schema();
  }

  /** The driver reads a whole number from the reply's bytes, with no text between. */
  Cell.Getter getter(Family family) {
    if (element != null) {
      return this::read;
    }
    return family.isInteger() ? Cell::wholeNumber : ResultSet::getString;
  }

  @Nullable Object read(ResultSet result, int column) throws SQLException {
    String text = result.getString(column);
    if (text == null || element == null) {
      return text == null ? null : readout.value().apply(text);
    }
    if (text.startsWith("{{")) {
      throw new BadRecordException("the array has several dimensions");
    }
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet items = result.getArray(column).getResultSet()) {
      while (items.next()) {
        elements.add(element.read(items, 2));
      }
    }
    return Collections.unmodifiableList(elements);
  }

  private static Readout decimal(int modifier) {
    if (modifier < 0) {
      return Readout.TEXT;
    }
    int scale = Math.max(0, PostgresType.scale(modifier));
    return Readout.decimal(
        PostgresType.precision(modifier) + scale - PostgresType.scale(modifier), scale);
  }
}
