package io.tenon.connect.jdbc.dialect.postgres.read;

import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresCatalog;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresValueReader;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeFamily;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** A table or a query, with a reader for each of its columns. */
public final class PostgresReadableTable implements ReadableTable {
  private final PostgresTable table;
  private final String source;
  private final List<PostgresValueReader> readers;

  /**
   * Creates the readers.
   *
   * @param source the table's name or the subquery, for use after FROM
   * @param nested the array columns that are declared with several dimensions. They are read as
   *     text
   */
  public PostgresReadableTable(
      PostgresTable table, String source, List<String> nested, Temporals temporals) {
    this.table = table;
    this.source = source;
    this.readers =
        IntStream.range(0, table.types().size())
            .mapToObj(
                i ->
                    nested.contains(table.table().columns().get(i).name())
                        ? new PostgresValueReader(ReadFunction.TEXT, null)
                        : PostgresValueReader.of(table.types().get(i), temporals))
            .toList();
  }

  public static PostgresReadableTable ofTable(
      Connection connection, PostgresTable table, Temporals temporals) throws SQLException {
    String name = table.table().name();
    List<String> nested =
        Queries.query(
            connection,
            "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attndims > 1",
            row -> row.getString(1),
            name);
    return new PostgresReadableTable(table, name, nested, temporals);
  }

  @Override
  public Table table() {
    return table.table();
  }

  @Override
  public ValueType keyType(int column) {
    PostgresType type = table.types().get(column);
    return type.family().isInteger() ? LookupTable.INTEGER_KEYS : type.keys();
  }

  @Override
  public Schema schema(int column) {
    return readers.get(column).schema();
  }

  /**
   * A text domain does not count as ordered. It may be a domain over an enum, which no operator
   * accepts.
   */
  @Override
  public ColumnReader columnReader(int column) {
    PostgresType type = table.types().get(column);
    String name = "t." + table.column(column);
    PostgresValueReader reader = readers.get(column);
    return new ColumnReader(
        name,
        name,
        reader.readFunction(),
        reader.getter(type.family()),
        type.family().hasPlainEquality() && !(type.isDomain() && type.family() == TypeFamily.TEXT));
  }

  @Override
  public String source() {
    return source;
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, int column, Object key)
      throws SQLException {
    table.types().get(column).bind(statement, parameter, key);
  }

  @Override
  public @Nullable String version(Connection connection) throws SQLException {
    return PostgresCatalog.version(connection, source);
  }

  @Override
  public Query query(LookupSpec spec) {
    return new PostgresLookupQuery(table, new LookupSql(table, source, spec), readers, spec);
  }
}
