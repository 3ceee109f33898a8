package io.tenon.connect.jdbc.source;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.plan.TableDiscovery;
import io.tenon.connect.jdbc.source.table.TableId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Decides which task reads a table. The tables that the connector found when it started are
 * assigned round-robin. A table that appears later is assigned by the hash of its name, so every
 * task can compute the owner and no task has to restart.
 */
public final class TableAssignor {
  private static final String KNOWN = "tenon.tables";

  private final List<String> known;
  private final int task;
  private final int tasks;

  TableAssignor(Map<String, String> config) {
    known = config.getOrDefault(KNOWN, "").lines().toList();
    task = TaskConfigs.number(config);
    tasks = TaskConfigs.count(config);
  }

  /**
   * Adds the list of existing tables to the configuration for the tasks. If the database is
   * unreachable, the list is left out, and the tasks wait for the outage to end.
   */
  public static Map<String, String> withKnownTables(
      Map<String, String> connector, SourceOptions options, Dialect dialect) {
    Map<String, String> config = new HashMap<>(connector);
    try (Connection connection = options.connection().connectOnce(dialect)) {
      config.put(
          KNOWN,
          TableDiscovery.of(connection, options.tables()).tables().stream()
              .map(TableId::qualified)
              .collect(joining("\n")));
    } catch (SQLException | OptionException e) {
      LoggerFactory.getLogger(TableAssignor.class)
          .info("The tables could not be listed, so their names decide their tasks");
    }
    return config;
  }

  public static int maxUsefulTasks(SourceOptions options) {
    int listed = options.tables().whitelist().size();
    return options.tables().query().isEmpty() ? (listed > 0 ? listed : Integer.MAX_VALUE) : 1;
  }

  boolean isAssignedHere(TableId table) {
    int index = known.indexOf(table.qualified());
    return Math.floorMod(index < 0 ? table.qualified().hashCode() : index, tasks) == task;
  }
}
