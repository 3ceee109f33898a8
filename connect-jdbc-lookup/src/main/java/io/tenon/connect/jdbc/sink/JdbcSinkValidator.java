package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.config.InputSettings;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.validation.TableCheck;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks a submitted configuration against its database, without changing anything there. */
public final class JdbcSinkValidator {
  private final JdbcSinkOptions options;
  private final Dialect dialect;
  private final SinkStatements statements;
  private final InputSettings input;
  private boolean foundForeignKey;

  public JdbcSinkValidator(
      JdbcSinkOptions options, Dialect dialect, InputSettings input, Clock clock) {
    this.options = options;
    this.dialect = dialect;
    this.statements = options.newStatements(dialect, clock);
    this.input = input;
  }

  public void run(Consumer<OptionException> problems) {
    input.checkConverter();
    ErrorClassifier classifier = dialect.errorClassifier();
    try (Connection connection = options.connection().connectOnce(dialect)) {
      TableCheck.run(options.sink(), input, inspector(connection), problems);
      if (options.sink().exactlyOnce()) {
        checkOffsets(connection);
      }
      if (options.sink().storesVersions()) {
        new JdbcVersionTable(options, dialect).check(connection, statements);
      }
    } catch (SQLException e) {
      problems.accept(new OptionException(classifier.optionAtFault(e), classifier.explain(e)));
    }
  }

  private void checkOffsets(Connection connection) throws SQLException {
    TableName name = TableName.parse(options.offsetsTable());
    OffsetTable offsets = new OffsetTable(options.connector(), options.offsetsTable(), dialect);
    try {
      Table table = statements.describe(connection, name);
      Optional<String> obstacle =
          table == null ? statements.obstacleToCreating(connection, name) : Optional.empty();
      if (obstacle.isPresent()) {
        throw new MisconfigurationException(
            "exactly_once keeps its offsets in a table, and "
                + obstacle.get()
                + ". "
                + offsets.adviceForAdministrator(connection));
      } else if (table != null) {
        requirePrivileges(connection, table, List.of("SELECT", "INSERT", "UPDATE"));
        offsets.read(connection);
      }
      if (foundForeignKey) {
        checkWaiting(connection, offsets.waiting());
      }
    } catch (MisconfigurationException e) {
      throw new OptionException(JdbcSinkOptions.OFFSETS_TABLE, String.valueOf(e.getMessage()));
    }
  }

  private void checkWaiting(Connection connection, WaitingTable waiting) throws SQLException {
    TableName name = TableName.parse(waiting.name());
    Table table = statements.describe(connection, name);
    if (table != null) {
      requirePrivileges(connection, table, WaitingTable.PRIVILEGES);
      return;
    }
    Optional<String> obstacle = statements.obstacleToCreating(connection, name);
    if (obstacle.isPresent()) {
      throw new MisconfigurationException(
          "exactly_once keeps the offsets of changes that wait for a foreign key in a table, and "
              + obstacle.get()
              + ". "
              + waiting.adviceForAdministrator(connection));
    }
  }

  private void requirePrivileges(Connection connection, Table table, List<String> privileges)
      throws SQLException {
    List<String> missing = statements.missingPrivileges(connection, table, privileges);
    if (!missing.isEmpty()) {
      throw new OptionException(
          JdbcConnectionOptions.USER,
          "the user needs GRANT " + String.join(", ", missing) + " ON " + table.name());
    }
  }

  private TableCheck.Inspector<SQLException> inspector(Connection connection) {
    return new TableCheck.Inspector<>() {
      @Override
      public @Nullable Table describe(TableName name) throws SQLException {
        return statements.describe(connection, name);
      }

      @Override
      public boolean hasSchemaOf(TableName name) throws SQLException {
        return Schemas.contain(connection, name);
      }

      @Override
      public Optional<String> obstacleToCreating(TableName name) throws SQLException {
        return statements.obstacleToCreating(connection, name);
      }

      @Override
      public void checkAccess(Table table) throws SQLException {
        requirePrivileges(connection, table, privileges(options.sink()));
        foundForeignKey |= !table.relatedTables().isEmpty();
        if (options.sink().insertMode() == SinkOptions.InsertMode.UPSERT) {
          Optional<String> obstacle = statements.obstacleToUpserting(connection, table);
          if (obstacle.isPresent()) {
            throw new OptionException(SinkOptions.INSERT_MODE, obstacle.get());
          }
        }
      }
    };
  }

  private static List<String> privileges(SinkOptions sink) {
    List<String> privileges =
        new ArrayList<>(
            sink.insertMode() == SinkOptions.InsertMode.UPDATE ? List.of() : List.of("INSERT"));
    if (sink.upserts() || sink.deletes()) {
      privileges.add("SELECT");
    }
    if (sink.upserts()) {
      privileges.add("UPDATE");
    }
    if (sink.requiresDeletes()) {
      privileges.add("DELETE");
    }
    return privileges;
  }
}
