package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.source.config.ColumnTypeOptions;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.config.PageOptions;
import io.tenon.connect.jdbc.source.config.RecordOptions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.config.TableSelection;
import io.tenon.connect.jdbc.source.deletes.KeyTable;
import io.tenon.connect.jdbc.source.plan.CursorCheck;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TableDiscovery;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.read.PageReader;
import io.tenon.connect.jdbc.source.table.TableId;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Checks a submitted configuration against its database, and writes nothing. */
public final class JdbcSourceValidator {
  /**
   * Only this many tables are checked, so that validation answers in time. The tasks check the
   * rest.
   */
  private static final int MAX_TABLES = 100;

  /** The total time for searches for null cursors. The tasks search the tables that are left. */
  private static final Duration NULL_SEARCH_TIMEOUT = Duration.ofSeconds(5);

  private JdbcSourceValidator() {}

  /** Throws {@link OptionException}. */
  public static void run(SourceOptions options, Dialect dialect, Clock clock) {
    options.cursor().requireFixedStart(clock);
    SourceEnvironment environment = new SourceEnvironment(options, dialect, clock);
    try (Connection connection = options.connection().connectOnce(dialect)) {
      TableDiscovery found = TableDiscovery.of(connection, options.tables());
      checkNames(connection, options.tables(), found);
      List<TablePlan> plans = new ArrayList<>();
      for (TableId id : found.tables().stream().limit(MAX_TABLES).toList()) {
        environment
            .withTableContext(id, connection, same -> TablePlan.of(same, id, environment))
            .ifPresent(plans::add);
      }
      if (!plans.isEmpty() && plans.size() == found.tables().size()) {
        checkColumns(plans, options.records());
      }
      if (!plans.isEmpty() && !options.pages().suffix().isEmpty()) {
        checkSuffix(connection, plans.get(0), environment);
      }
      if (options.requiresExactlyOnce() && !options.cursor().byId()) {
        plans.forEach(JdbcSourceValidator::requireUnique);
      }
      if (options.records().storesKeys()) {
        new KeyTable(environment, "", "").check(connection);
      }
      checkServerAndRows(connection, plans, environment);
    } catch (SQLException e) {
      throw new OptionException(
          dialect.errorClassifier().optionAtFault(e), dialect.errorClassifier().explain(e));
    }
  }

  /** A check that meets an outage or times out is left to the tasks. */
  private static void checkServerAndRows(
      Connection connection, List<TablePlan> plans, SourceEnvironment environment)
      throws SQLException {
    CursorOptions options = environment.options().cursor();
    try {
      Polling.Cursor kind = options.byTime() ? Polling.Cursor.TIME : Polling.Cursor.ID;
      boolean storesKeys = environment.options().records().storesKeys();
      if (storesKeys || (options.waitsForTransactions() && !options.isBulk())) {
        OpenTransactions transactions = environment.polling().openTransactions(connection, kind);
        CursorCheck.requireNone(options.isBulk() ? List.of() : transactions.hazards(), options);
        if (storesKeys) {
          KeyTable.requirePrimary(transactions);
        }
      }
      long deadline = environment.clock().nanoTime() + NULL_SEARCH_TIMEOUT.toNanos();
      for (TablePlan plan : plans) {
        if (!options.isBulk() && environment.clock().nanoTime() - deadline < 0) {
          CursorCheck.requireNoNull(connection, plan.order(), environment, NULL_SEARCH_TIMEOUT);
        }
      }
    } catch (OutageException | SQLException e) {
      if (e instanceof SQLException failure && !environment.isOutage(failure)) {
        throw failure;
      }
      LoggerFactory.getLogger(JdbcSourceValidator.class)
          .info("The tasks will check the cursors: {}", e.getMessage());
    }
  }

  /**
   * A pattern that matches no table is accepted, since the table may be created later. It is
   * refused only if it matches a table's bare name, which means that the user forgot the schema.
   */
  private static void checkNames(
      Connection connection, TableSelection selection, TableDiscovery found) throws SQLException {
    if (!selection.whitelist().isEmpty() && !found.missing().isEmpty()) {
      throw new OptionException(TableSelection.WHITELIST, found.missing().get(0));
    }
    DatabaseMetaData server = connection.getMetaData();
    if (selection.schemaPattern() != null
        && server.supportsSchemasInTableDefinitions()
        && Queries.rows(server.getSchemas(null, selection.schemaPattern()), row -> true)
            .isEmpty()) {
      throw new OptionException(TableSelection.SCHEMA, "no schema matches it");
    }
    if (!found.missing().isEmpty()) {
      List<TableId> all = TableDiscovery.list(connection, selection);
      for (Pattern pattern : selection.included()) {
        Optional<TableId> meant =
            all.stream()
                .filter(table -> table.isTable() && pattern.matcher(table.name()).matches())
                .findFirst();
        if (meant.isPresent() && all.stream().noneMatch(table -> table.matches(pattern))) {
          throw new OptionException(
              TableSelection.INCLUDED,
              pattern + " must match the schema too, as in " + meant.get());
        }
      }
    }
  }

  private static void checkSuffix(
      Connection connection, TablePlan plan, SourceEnvironment environment) {
    try {
      PageReader.ofRows(plan, environment).dryRun(connection);
    } catch (SQLException e) {
      throw new OptionException(
          PageOptions.SUFFIX, environment.dialect().errorClassifier().explain(e));
    }
  }

  /** A column that these options name may be missing from some tables, but not from all of them. */
  private static void checkColumns(List<TablePlan> plans, RecordOptions options) {
    BiConsumer<String, String> require =
        (option, name) -> {
          if (plans.stream().allMatch(plan -> plan.table().findColumn(name, option) < 0)) {
            plans.get(0).table().requireColumn(name, option);
          }
        };
    options.columnTypes().asText().forEach(name -> require.accept(ColumnTypeOptions.AS_TEXT, name));
    if (!options.softDeleteColumn().isEmpty()) {
      require.accept(RecordOptions.DELETED, options.softDeleteColumn());
    }
  }

  private static void requireUnique(TablePlan plan) {
    if (!plan.order().unique()) {
      throw new OptionException(
          CursorOptions.MODE,
          "rows of "
              + plan.table()
              + " may share a time, and a restart can repeat those; for exactly once, use"
              + " timestamp+incrementing");
    }
  }
}
