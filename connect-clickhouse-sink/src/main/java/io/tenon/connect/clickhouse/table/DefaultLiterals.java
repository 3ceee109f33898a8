package io.tenon.connect.clickhouse.table;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.types.ColumnTypes;
import io.tenon.connect.core.value.Scalars;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Schema;

/** Writes a field's default as an expression for a new column's {@code DEFAULT}. */
final class DefaultLiterals {
  private DefaultLiterals() {}

  /**
   * The value is coerced as a record's would be, so that old rows and new ones agree. Throws {@link
   * BadRecordException} if the type cannot hold it.
   */
  static String of(String type, Schema schema, Object value, ColumnTypes types) {
    Object stored = types.of(type).orElseThrow().values().from(schema).apply(value);
    if (type.equals("Date32")) {
      // The server parses a Date32 only from 1900 to 2299, though it may hold more.
      LocalDate date = LocalDate.ofEpochDay((Long) stored);
      return date.getYear() >= 1900 && date.getYear() < 2300
          ? ClickHouseSyntax.literal(date.toString())
          : "toDate32(fromUnixTimestamp64Milli(toInt64(%s), 'UTC'))"
              .formatted(TimeUnit.DAYS.toMillis(date.toEpochDay()));
    } else if (type.startsWith("DateTime64")) {
      int digits = Integer.parseInt(ClickHouseSyntax.arguments(type).get(0));
      return "fromUnixTimestamp64%s(toInt64(%s), 'UTC')"
          .formatted(digits == 3 ? "Milli" : digits == 6 ? "Micro" : "Nano", stored);
    } else if (stored instanceof byte[] bytes) {
      return "unhex('" + HexFormat.of().formatHex(bytes) + "')";
    }
    String text = (String) Scalars.TEXT.from(schema).apply(value);
    return type.matches("(Array|Map)\\(.*")
        ? "JSONExtract(%s, %s)"
            .formatted(ClickHouseSyntax.literal(text), ClickHouseSyntax.literal(type))
        : ClickHouseSyntax.literal(text);
  }
}
