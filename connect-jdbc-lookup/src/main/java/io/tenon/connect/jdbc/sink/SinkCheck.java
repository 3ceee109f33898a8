package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.sink.SinkInput;
import io.tenon.connect.core.sink.SinkOptions;
import io.tenon.connect.core.sink.TableKeys;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Failures;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks a submitted configuration against its database, without changing anything there. */
public final class SinkCheck {
  private final JdbcSinkOptions options;
  private final Dialect dialect;
  private final SinkStatements statements;
  private final SinkInput input;

  public SinkCheck(JdbcSinkOptions options, Dialect dialect, SinkInput input) {
    this.options = options;
    this.dialect = dialect;
    this.statements = dialect.sinkStatements(options.connection().temporals());
    this.input = input;
  }

  public void run(Consumer<OptionException> problems) {
    input.checkConverter();
    Failures failures = dialect.failures();
    try (Connection connection = options.connection().connectOnce(dialect)) {
      Map<TableName, String> tables = options.sink().router().knownTables(input.topics());
      for (Map.Entry<TableName, String> known : tables.entrySet()) {
        try {
          Table table = checkTable(connection, known.getKey(), known.getValue());
          if (table != null && tables.size() == 1 && input.topics() != null) {
            checkWhitelist(table);
          }
        } catch (OptionException e) {
          problems.accept(e);
        } catch (MisconfigurationException e) {
          problems.accept(new OptionException(known.getValue(), String.valueOf(e.getMessage())));
        }
      }
    } catch (SQLException e) {
      problems.accept(new OptionException(failures.optionAtFault(e), failures.explain(e)));
    }
  }

  /** Returns the table, unless it is yet to be created. */
  private @Nullable Table checkTable(Connection connection, TableName name, String option)
      throws SQLException {
    SinkOptions sink = options.sink();
    Table table = statements.describe(connection, name);
    if (table == null) {
      Optional<String> obstacle =
          sink.autoCreate()
              ? statements.obstacleToCreating(connection, name)
              : Optional.of("there is no table " + name + "; create it, or set auto.create=true");
      if (obstacle.isPresent()) {
        throw new OptionException(option, obstacle.get());
      }
      checkKey(() -> TableKeys.checkForNewTable(sink));
      return null;
    }
    checkKey(() -> TableKeys.of(table, sink));
    List<String> missing = statements.missingPrivileges(connection, table, privileges(sink));
    if (!missing.isEmpty()) {
      throw new OptionException(
          ConnectionOptions.USER,
          "the user needs GRANT " + String.join(", ", missing) + " ON " + table.name());
    }
    return table;
  }

  private static void checkKey(Runnable check) {
    try {
      check.run();
    } catch (MisconfigurationException e) {
      throw new OptionException(SinkOptions.PK_FIELDS, String.valueOf(e.getMessage()));
    }
  }

  /** A misspelt name would leave its column empty with no error. */
  private void checkWhitelist(Table table) {
    for (String field : options.sink().whitelist()) {
      if (!options.sink().autoEvolve()
          && table.columnNames().stream().noneMatch(field::equalsIgnoreCase)) {
        throw new OptionException(
            SinkOptions.WHITELIST,
            table.name()
                + " has no column "
                + Names.quote(field)
                + "; it has "
                + table.columnNames());
      }
    }
  }

  private static List<String> privileges(SinkOptions sink) {
    List<String> privileges = new ArrayList<>(List.of("INSERT"));
    if (sink.upserts() || sink.deletes()) {
      privileges.add("SELECT");
    }
    if (sink.upserts()) {
      privileges.add("UPDATE");
    }
    if (sink.deletes()) {
      privileges.add("DELETE");
    }
    return privileges;
  }
}
