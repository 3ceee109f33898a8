package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.store.CommitInDoubtException;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.DescribedTables;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Ddl;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One sink task's statements, and the tables that it has described. */
final class BaseSinkStatements implements SinkStatements {
  private final DialectParts parts;
  private final ColumnMappings common;
  private final DescribedTables<Described> tables = new DescribedTables<>();

  private record Described(RelationName relation, BaseTable table, ColumnDefinitions definitions) {}

  BaseSinkStatements(DialectParts parts, ColumnMappings mappings) {
    this.parts = parts;
    this.common = mappings;
  }

  @Override
  public @Nullable Table describe(Connection connection, TableName name) throws SQLException {
    RelationName relation = RelationName.find(connection, name);
    BaseTable table =
        relation == null ? null : BaseTable.describe(connection, relation, parts, common, true);
    if (relation == null || table == null) {
      return null;
    }
    String quote = connection.getMetaData().getIdentifierQuoteString().strip();
    tables.put(
        table.table(), new Described(relation, table, parts.types().definitions(table, quote)));
    return table.table();
  }

  @Override
  public List<ForeignKeyConstraint> foreignKeysAround(Connection connection, Table table)
      throws SQLException {
    return BaseForeignKeys.around(connection.getMetaData(), tables.get(table).relation);
  }

  @Override
  public boolean isUnchanged(Connection connection, Table table) throws SQLException {
    return table.version().equals(parts.catalog().version(connection, tables.get(table).relation));
  }

  @Override
  public void create(
      Connection connection, TableName name, List<NewColumn> columns, List<String> key)
      throws SQLException {
    RelationName location = RelationName.locate(connection, name);
    if (location == null) {
      throw new MisconfigurationException(noSchema(name));
    }
    try {
      new BaseDdl(connection, parts.types(), common).create(location, columns, key);
    } catch (SQLException e) {
      if (parts.classifier().isOutage(e) || RelationName.find(connection, name) == null) {
        throw e;
      }
    }
  }

  /**
   * Ignores a failure if the table has changed, because another task may just have added the
   * columns.
   */
  @Override
  public void addColumns(Connection connection, Table table, List<NewColumn> columns)
      throws SQLException {
    try {
      new BaseDdl(connection, parts.types(), common).addColumns(table, columns);
    } catch (SQLException e) {
      if (parts.classifier().isOutage(e) || isUnchanged(connection, table)) {
        throw e;
      }
    }
  }

  @Override
  public ColumnDefinitions definitions(Table table) {
    return tables.get(table).definitions;
  }

  @Override
  public void alterIfUnchanged(Connection connection, Table table, String statement)
      throws SQLException {
    parts.catalog().lockDefinition(connection, table.name());
    try {
      if (isUnchanged(connection, table)) {
        Ddl.execute(connection, statement);
      }
    } catch (SQLException e) {
      if (parts.classifier().isOutage(e) || isUnchanged(connection, table)) {
        throw e;
      }
    } finally {
      parts.catalog().unlockDefinition(connection, table.name());
    }
  }

  @Override
  public CommitCheck write(Connection connection, List<StatementBatch> batches, BatchRunner runner)
      throws SQLException {
    for (StatementBatch batch : batches) {
      Activity.noteTable(batch.table().name());
      Described described = tables.get(batch.table());
      runner.write(
          connection,
          batch,
          new BaseRowSql(described.table, parts.types()),
          plain -> parts.sender().send(connection, described.table, plain));
    }
    parts.catalog().requirePrimary(connection);
    return later -> CommitInDoubtException.Outcome.UNKNOWN;
  }

  @Override
  public Optional<String> findRejectedColumn(
      Connection connection, List<StatementBatch> batches, SQLException failure) {
    return Optional.empty();
  }

  /** Tests each privilege with a statement that matches no rows. */
  @Override
  public List<String> missingPrivileges(Connection connection, Table table, List<String> privileges)
      throws SQLException {
    String column =
        tables
            .get(table)
            .table
            .column(
                IntStream.range(0, table.columns().size())
                    .filter(i -> !table.columns().get(i).computed())
                    .findFirst()
                    .orElse(0));
    Map<String, String> probes =
        Map.of(
            "SELECT", "SELECT " + column + " FROM " + table.name(),
            "INSERT",
                "INSERT INTO "
                    + table.name()
                    + " ("
                    + column
                    + ") SELECT NULL FROM (SELECT 1 AS x) one",
            "UPDATE", "UPDATE " + table.name() + " SET " + column + " = NULL",
            "DELETE", "DELETE FROM " + table.name());
    List<String> missing = new ArrayList<>();
    for (String privilege : privileges) {
      connection.setAutoCommit(false);
      try {
        Queries.execute(connection, probes.get(privilege) + " WHERE 1 = 0");
      } catch (SQLException e) {
        if (isPrivilegeError(e)) {
          missing.add(privilege);
        }
      } finally {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    }
    return missing;
  }

  @Override
  public Optional<String> obstacleToCreating(Connection connection, TableName name)
      throws SQLException {
    RelationName location = RelationName.locate(connection, name);
    if (location == null) {
      return Optional.of(noSchema(name));
    }
    try {
      // Every database refuses a duplicate column, so nothing is created. A missing privilege is
      // reported before that error.
      Queries.execute(
          connection, "CREATE TABLE " + location.sql() + " (twice INTEGER, twice INTEGER)");
    } catch (SQLException e) {
      if (isPrivilegeError(e)) {
        return Optional.of("to create " + name + ", the user needs GRANT CREATE");
      }
    }
    return Optional.empty();
  }

  private boolean isPrivilegeError(SQLException failure) {
    return parts.classifier().optionAtFault(failure).equals(JdbcConnectionOptions.USER);
  }

  private static String noSchema(TableName name) {
    return "there is no schema to create "
        + name
        + " in; create it, or name it in connection.url or table.name.format";
  }
}
