package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.Sql;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks that a table, and each that its views fill, remembers the tokens of its inserts. */
final class Deduplication {
  /** How many parts a table that the sink creates remembers. */
  static final int WINDOW = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(Deduplication.class);
  private static final Pattern VIEW_TARGET =
      Pattern.compile(
          "CREATE MATERIALIZED VIEW %1$s\\.%1$s TO (%1$s)\\.(%1$s)".formatted(Sql.NAME));

  private final SystemTables system;
  private final Set<QualifiedName> seen = new HashSet<>();

  private Deduplication(SystemTables system) {
    this.system = system;
  }

  /** Throws {@link MisconfigurationException}, with the statement that mends it. */
  static void require(StoredTable table, SystemTables system) {
    new Deduplication(system).check(table);
  }

  private void check(StoredTable table) {
    if (!seen.add(table.name())) {
      return;
    } else if (table.engine().equals("MaterializedView")) {
      check(visible(targetOf(table)));
    } else if (table.engine().endsWith("MergeTree")) {
      checkWindow(table);
    } else if (table.engine().equals("Distributed")) {
      LOG.warn(
          "exactly_once is untested on {}, a Distributed table. Its shards need deduplication"
              + " windows, and a sharding key that is not random",
          table.name());
    } else if (!table.engine().equals("Null")) {
      throw new MisconfigurationException(
          table.name()
              + " is a "
              + table.engine()
              + ", which cannot tell a repeated insert; exactly_once needs a MergeTree");
    }
    table.views().forEach(view -> check(visible(view)));
  }

  private void checkWindow(StoredTable table) {
    String setting =
        (table.engine().matches("(Replicated|Shared).*") ? "" : "non_")
            + "replicated_deduplication_window";
    Matcher own =
        Pattern.compile(" SETTINGS (?:.*, )?" + setting + " = '?(\\d+)", Pattern.DOTALL)
            .matcher(table.engineClauses());
    if (own.find() ? own.group(1).matches("0+") : system.usualSetting(setting) == 0) {
      throw new MisconfigurationException(
          table.name()
              + " has no deduplication window, which exactly_once needs; run ALTER TABLE "
              + table.name().sql()
              + " MODIFY SETTING "
              + setting
              + " = "
              + WINDOW);
    }
  }

  private QualifiedName targetOf(StoredTable view) {
    Matcher target = VIEW_TARGET.matcher(view.definition());
    return target.lookingAt()
        ? new QualifiedName(Sql.unquote(target.group(1)), Sql.unquote(target.group(2)))
        : new QualifiedName(
            view.name().database(),
            view.uuid().matches("[0-]+")
                ? ".inner." + view.name().table()
                : ".inner_id." + view.uuid());
  }

  private StoredTable visible(QualifiedName name) {
    StoredTable table = system.read(name);
    if (table == null) {
      throw new MisconfigurationException(
          "exactly_once must check "
              + name
              + ", which inserts reach through a view; run GRANT SHOW ON "
              + name.sql());
    }
    return table;
  }
}
