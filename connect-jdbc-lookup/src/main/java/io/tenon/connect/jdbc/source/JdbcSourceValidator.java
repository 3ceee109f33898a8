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
import io.tenon.connect.jdbc.source.read.CursorCheck;
import io.tenon.connect.jdbc.source.read.SourceEnvironment;
import io.tenon.connect.jdbc.source.read.TableDiscovery;
import io.tenon.connect.jdbc.source.read.TablePlan;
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
  /** So that a submission is answered in time. The tasks check the others. */
  private static final int MOST_TABLES = 100;

  /** The time for all searches for null cursors. The tasks make any that is left over. */
  private static final Duration NULL_SEARCH = Duration.ofSeconds(5);

  private JdbcSourceValidator() {}

  /** Throws {@link OptionException}. */
  public static void run(SourceOptions options, Dialect dialect, Clock clock) {
    options.cursor().requireFixedStart(clock);
    SourceEnvironment context = new SourceEnvironment(options, dialect, clock);
    try (Connection connection = options.connection().connectOnce(dialect)) {
      TableDiscovery found = TableDiscovery.of(connection, options.tables());
      checkNames(connection, options.tables(), found);
      List<TablePlan> plans = new ArrayList<>();
      for (TableId id : found.tables().stream().limit(MOST_TABLES).toList()) {
        context
            .reading(id, connection, same -> TablePlan.of(same, id, context))
            .ifPresent(plans::add);
      }
      if (!plans.isEmpty() && plans.size() == found.tables().size()) {
        checkColumns(plans, options.records());
      }
      if (!plans.isEmpty() && !options.pages().suffix().isEmpty()) {
        checkSuffix(connection, plans.get(0), context);
      }
      if (options.requiresExactlyOnce() && !options.cursor().byId()) {
        plans.forEach(JdbcSourceValidator::requireUnique);
      }
      if (options.records().storesKeys()) {
        new KeyTable(context, "", "").check(connection);
      }
      checkServerAndRows(connection, plans, context);
    } catch (SQLException e) {
      throw new OptionException(
          dialect.errorClassifier().optionAtFault(e), dialect.errorClassifier().explain(e));
    }
  }

  /** A check that meets an outage, or takes too long, is left to the tasks. */
  private static void checkServerAndRows(
      Connection connection, List<TablePlan> plans, SourceEnvironment context) throws SQLException {
    CursorOptions options = context.options().cursor();
    try {
      Polling.Cursor kind = options.byTime() ? Polling.Cursor.TIME : Polling.Cursor.ID;
      boolean storesKeys = context.options().records().storesKeys();
      if (storesKeys || (options.waits() && !options.isBulk())) {
        OpenTransactions activity = context.polling().openTransactions(connection, kind);
        CursorCheck.requireNone(options.isBulk() ? List.of() : activity.hazards(), options);
        if (storesKeys) {
          KeyTable.requirePrimary(activity);
        }
      }
      long deadline = context.clock().nanoTime() + NULL_SEARCH.toNanos();
      for (TablePlan plan : plans) {
        if (!options.isBulk() && context.clock().nanoTime() - deadline < 0) {
          CursorCheck.requireNoNull(connection, plan.order(), context, NULL_SEARCH);
        }
      }
    } catch (OutageException | SQLException e) {
      if (e instanceof SQLException failure && !context.isOutage(failure)) {
        throw failure;
      }
      LoggerFactory.getLogger(JdbcSourceValidator.class)
          .info("The tasks will check the cursors: {}", e.getMessage());
    }
  }

  /** A pattern may be waiting for its first table, unless it has only left out the schema. */
  private static void checkNames(Connection connection, TableSelection choice, TableDiscovery found)
      throws SQLException {
    if (!choice.whitelist().isEmpty() && !found.missing().isEmpty()) {
      throw new OptionException(TableSelection.WHITELIST, found.missing().get(0));
    }
    DatabaseMetaData server = connection.getMetaData();
    if (choice.schemaPattern() != null
        && server.supportsSchemasInTableDefinitions()
        && Queries.rows(server.getSchemas(null, choice.schemaPattern()), row -> true).isEmpty()) {
      throw new OptionException(TableSelection.SCHEMA, "no schema matches it");
    }
    if (!found.missing().isEmpty()) {
      List<TableId> all = TableDiscovery.list(connection, choice);
      for (Pattern pattern : choice.included()) {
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
      Connection connection, TablePlan plan, SourceEnvironment context) {
    try {
      plan.rows(context).rehearse(connection);
    } catch (SQLException e) {
      throw new OptionException(PageOptions.SUFFIX, context.dialect().errorClassifier().explain(e));
    }
  }

  /** These may be missing from some tables, but not from all. */
  private static void checkColumns(List<TablePlan> plans, RecordOptions options) {
    BiConsumer<String, String> require =
        (option, name) -> {
          if (plans.stream().allMatch(plan -> plan.table().find(name, option) < 0)) {
            plans.get(0).table().column(name, option);
          }
        };
    options.forms().asText().forEach(name -> require.accept(ColumnTypeOptions.AS_TEXT, name));
    if (!options.deletedColumn().isEmpty()) {
      require.accept(RecordOptions.DELETED, options.deletedColumn());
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
