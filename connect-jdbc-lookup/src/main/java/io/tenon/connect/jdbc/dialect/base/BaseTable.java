package io.tenon.connect.jdbc.dialect.base;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table or a query, with the metadata and the mapping of each column.
 *
 * @param names the quoted column names
 */
public record BaseTable(
    Table table, List<ColumnMetadata> metadata, List<ColumnMapping> mappings, List<String> names) {
  /**
   * Returns null if the table is gone.
   *
   * @param toWrite whether to read the table's {@link DialectParts.Behaviour}, which only a sink
   *     needs
   */
  static @Nullable BaseTable describe(
      Connection connection,
      RelationName relation,
      DialectParts parts,
      ColumnMappings common,
      boolean toWrite)
      throws SQLException {
    // Read the version first. If the table is altered during the other queries, the description
    // then has an old version and is found to be stale.
    String version = parts.catalog().version(connection, relation);
    if (version == null) {
      return null;
    }
    BaseTable read =
        ofColumns(
            connection,
            relation.sql(),
            parts.catalog().columns(connection, relation),
            parts,
            common);
    TableConstraints constraints = TableConstraints.of(connection, relation);
    DialectParts.Behaviour behaviour =
        toWrite
            ? parts.catalog().behaviour(connection, relation)
            : new DialectParts.Behaviour(true, true);
    Table table =
        new Table(
            relation.sql(),
            version,
            read.table.columns(),
            read.positions(constraints.primaryKey()),
            constraints.uniqueKeys().stream().map(key -> Set.copyOf(read.positions(key))).toList(),
            behaviour.rowsInteract() || constraints.hasOtherUniqueness(),
            behaviour.checksRows() || !constraints.related().isEmpty(),
            constraints.related(),
            null);
    return new BaseTable(table, read.metadata, read.mappings, read.names);
  }

  static BaseTable ofColumns(
      Connection connection,
      String name,
      List<ColumnMetadata> metadata,
      DialectParts parts,
      ColumnMappings common)
      throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    List<ColumnMapping> mappings = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (ColumnMetadata column : metadata) {
      ColumnMapping mapping =
          parts.types().mappingOf(column, common.forColumn(column.name()), server);
      mappings.add(mapping);
      // MariaDB would store the current time for a null in a NOT NULL timestamp column.
      Column.OnNull onNull =
          !column.nullable() && column.typeName().startsWith("timestamp")
              ? Column.OnNull.REFUSE
              : Column.OnNull.SEND;
      columns.add(
          new Column(
              column.name(),
              mapping.values(),
              column.nullable(),
              column.hasDefault(),
              column.computed(),
              mapping.plainEquality(),
              mapping.category(),
              onNull));
      names.add(Queries.quote(server, column.name()));
    }
    return new BaseTable(Table.of(name, "", columns), metadata, mappings, names);
  }

  public String column(int column) {
    return names.get(column);
  }

  /** The quoted names of the columns, separated by commas. */
  public String list(IntStream columns) {
    return columns.mapToObj(this::column).collect(joining(", "));
  }

  public void bind(PreparedStatement statement, int parameter, int column, @Nullable Object value)
      throws SQLException {
    if (value == null) {
      statement.setNull(parameter, metadata.get(column).jdbcType());
    } else {
      statement.setObject(parameter, value);
    }
  }

  private List<Integer> positions(List<String> columns) {
    return columns.stream()
        .map(name -> Names.indexOf(name, table.columnNames(), MisconfigurationException::new))
        .toList();
  }
}
