package io.tenon.connect.clickhouse.state;

import static io.tenon.connect.clickhouse.connection.ClickHouseSyntax.literal;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.SavedValues;
import io.tenon.connect.core.table.Table;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the deletes of changed keys in {@code tenon_key_changes}, from which a TTL removes them. If
 * a zombie task records a delete again, it may find the row gone, so the record with the most bytes
 * counts.
 */
public final class ClickHouseKeyChanges implements KeyChangeStore, AutoCloseable {
  private static final String COLUMNS =
      "id String, target String, connector String, saved String, size UInt64 DEFAULT length(saved),"
          + " written_at DateTime DEFAULT now(), format_version Int32 DEFAULT "
          + FORMAT;

  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final ServerSettings settings;
  private final ClickHouseTableName name;

  /** The task's thread asks while the writer thread inserts, so it has its own session. */
  private final ClickHouseSession ofTaskThread;

  private final OwnTable own;

  public ClickHouseKeyChanges(
      ClickHouseSinkOptions options, ClickHouseSession session, ServerSettings settings) {
    this.options = options;
    this.session = session;
    this.settings = settings;
    name = new ClickHouseTableName(options.connection().database(), TABLE);
    own =
        new OwnTable(
            name, options.connection().user(), "a change of key", this::definition, () -> {});
    ofTaskThread = new ClickHouseSession(options.connection().withShortTimeouts());
  }

  @Override
  public Set<String> recorded(Collection<String> ids) {
    return own
        .select(ofTaskThread, "id", ids, "connector = " + literal(options.connector()), Map.of())
        .stream()
        .map(row -> row.get(0))
        .collect(Collectors.toSet());
  }

  /** ClickHouse has neither foreign keys nor unique indexes. */
  @Override
  public boolean needsOrder(@Nullable String table) {
    return false;
  }

  /** The {@link SavedValues} of each of these ids that has been recorded for the table. */
  public Map<String, byte[]> read(Table table, Collection<String> ids) {
    Map<String, byte[]> saved = new HashMap<>();
    String condition = "target = " + literal(table.name()) + " ORDER BY size DESC LIMIT 1 BY id";
    for (List<String> row :
        own.select(
            session,
            "id, base64Encode(saved), format_version",
            ids,
            condition,
            settings.forReadingBack(0))) {
      KeyChangeStore.checkFormat(Integer.parseInt(row.get(2)));
      saved.put(row.get(0), Base64.getDecoder().decode(row.get(1)));
    }
    return saved;
  }

  public void write(Table table, Map<String, byte[]> saved) {
    RowBinary out =
        OwnTable.header(List.of("id String", "target String", "connector String", "saved String"));
    saved.forEach(
        (id, values) -> {
          Stream.of(id, table.name(), options.connector()).forEach(out::text);
          out.lengthPrefixed(values);
        });
    own.use(
        session,
        () ->
            session.insert(
                name.database(),
                name.sql() + " (id, target, connector, saved)",
                out.contents(),
                settings.forState(UUID.randomUUID().toString()),
                null));
  }

  @Override
  public void close() {
    ofTaskThread.close();
  }

  private String definition() {
    return "CREATE TABLE IF NOT EXISTS %s%s (%s) ENGINE = %sReplacingMergeTree(size) ORDER BY (id, target, connector) TTL written_at + INTERVAL %s DAY SETTINGS index_granularity = 64 COMMENT 'tenon-connect key changes'"
        .formatted(
            name.sql(),
            options.onCluster(),
            COLUMNS,
            options.cluster().isEmpty() ? "" : "Replicated",
            RETENTION.toDays());
  }
}
