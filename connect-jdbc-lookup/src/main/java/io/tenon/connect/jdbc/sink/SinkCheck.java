package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.sink.SinkInput;
import io.tenon.connect.core.sink.SinkOptions;
import io.tenon.connect.core.sink.TableKeys;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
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
import java.util.Set;
import java.util.function.Consumer;

/** Checks a submitted configuration against its database, without changing anything there. */
public final class SinkCheck {
  private final JdbcSinkOptions options;
  private final Dialect dialect;
  private final SinkStatements statements;
  private final SinkInput input;

  /**
   * Prepares the check.
   *
   * @param topicKeepers the transforms that are known to leave a record's topic alone
   */
  public SinkCheck(
      JdbcSinkOptions options,
      Dialect dialect,
      Map<String, String> submitted,
      Set<Class<?>> topicKeepers) {
    this.options = options;
    this.dialect = dialect;
    this.statements = dialect.sinkStatements(options.connection().temporals());
    this.input = new SinkInput(submitted, topicKeepers);
  }

  public void run(Consumer<OptionException> problems) {
    input.checkConverter();
    Failures failures = dialect.failures();
    try (Connection connection = options.connection().connectOnce(dialect)) {
      for (Map.Entry<TableName, String> known :
          options.sink().router().knownTables(input.topics()).entrySet()) {
        try {
          checkTable(connection, known.getKey(), known.getValue());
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

  private void checkTable(Connection connection, TableName name, String option)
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
      return;
    }
    try {
      TableKeys.of(table, sink);
    } catch (MisconfigurationException e) {
      throw new OptionException(SinkOptions.PK_FIELDS, String.valueOf(e.getMessage()));
    }
    List<String> missing = statements.missingPrivileges(connection, table, privileges(sink));
    if (!missing.isEmpty()) {
      throw new OptionException(
          ConnectionOptions.USER,
          "the user needs GRANT " + String.join(", ", missing) + " ON " + table.name());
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
