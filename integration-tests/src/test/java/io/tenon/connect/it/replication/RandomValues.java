package io.tenon.connect.it.replication;

import java.math.BigDecimal;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Random;

/** Makes SQL literals that fill a column as it is now, and so outgrow what it was before. */
final class RandomValues {
  private final Random random;

  /** A column of the source. */
  record SourceColumn(String name, int type, int precision, int scale, boolean nullable) {
    static SourceColumn of(ResultSetMetaData columns, int index) throws SQLException {
      return new SourceColumn(
          columns.getColumnName(index),
          columns.getColumnType(index),
          columns.getPrecision(index),
          columns.getScale(index),
          columns.isNullable(index) != ResultSetMetaData.columnNoNulls);
    }

    boolean isLarge() {
      return precision > 1_000;
    }
  }

  RandomValues(Random random) {
    this.random = random;
  }

  /** Keys and unique values are few, so that those of deleted rows are soon taken again. */
  String literal(SourceColumn column) {
    return switch (column.name()) {
      case "id" -> Integer.toString(random.nextInt(60));
      case "line", "agent" -> Integer.toString(random.nextInt(3));
      case "email" -> "'" + random.nextInt(90) + "@example.com'";
      case "page" -> "'page-" + random.nextInt(12) + "'";
      case "hits" -> (column.type() == Types.BIGINT ? "500000000" : "") + random.nextInt(2);
      default -> ofType(column);
    };
  }

  /** Shortens the large values in a line of a report. */
  static String abridged(String line) {
    return line.replaceAll("([a-z]{8})[a-z]{100,}", "$1...");
  }

  private String ofType(SourceColumn column) {
    return switch (column.type()) {
      case Types.INTEGER -> Integer.toString(random.nextInt(1_000));
      case Types.BIGINT -> Long.toString(random.nextLong(1L << 40));
      case Types.NUMERIC, Types.DECIMAL ->
          BigDecimal.valueOf(
                  random.nextLong((long) Math.pow(10, column.precision())), column.scale())
              .toPlainString();
      case Types.TIMESTAMP ->
          "'2026-03-%02d 02:30:00.%03d'".formatted(1 + random.nextInt(31), random.nextInt(1_000));
      // PostgreSQL stores a value of this length outside its row, since letters at random do not
      // shrink.
      default -> text(column.isLarge() ? 3_000 : 1 + random.nextInt(column.precision()));
    };
  }

  private String text(int length) {
    StringBuilder text = new StringBuilder("'");
    random.ints(length, 'a', 'z' + 1).forEach(text::appendCodePoint);
    return text.append("'").toString();
  }
}
