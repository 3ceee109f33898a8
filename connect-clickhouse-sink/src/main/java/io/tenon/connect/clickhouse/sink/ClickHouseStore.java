package io.tenon.connect.clickhouse.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.clickhouse.connection.Failures;
import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Insert;
import io.tenon.connect.core.table.Intent;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Describes, makes and fills tables, and decides whose fault a refused insert is. */
public final class ClickHouseStore implements AppendStore {
  private final ClickHouseSinkOptions options;
  private final Session session;
  private final SystemTables system;
  private final ServerSettings settings;
  private final IntentTable intents;
  private final TableDefinitions definitions;
  private final Map<String, Description> described = new HashMap<>();

  /** It connects when it is first used. */
  public ClickHouseStore(ClickHouseSinkOptions options) {
    this(options, new Session(options.connection()));
  }

  ClickHouseStore(ClickHouseSinkOptions options, Session session) {
    this.options = options;
    this.session = session;
    system = new SystemTables(session);
    settings =
        new ServerSettings(session, options.connection().settings(), options.sink().keepsIntents());
    intents = new IntentTable(options, session, system, settings);
    definitions = new TableDefinitions(options);
  }

  @Override
  public @Nullable Table describe(TableName name) {
    StoredTable stored = system.find(qualified(name));
    if (stored == null) {
      return null;
    } else if (options.sink().keepsIntents()) {
      Deduplication.require(stored, system);
    }
    Description description = Description.of(stored, options);
    described.put(description.table().name(), description);
    return description.table();
  }

  @Override
  public void checkUnchanged(Table table) {
    if (!system.version(descriptionOf(table).stored().name()).equals(table.version())) {
      throw new TableChangedException(table);
    }
  }

  @Override
  public void create(TableName name, List<NewColumn> columns, List<String> key) {
    session.execute(definitions.create(qualified(name), columns, key));
  }

  @Override
  public void addColumns(Table table, List<NewColumn> columns) {
    checkUnchanged(table);
    session.execute(definitions.addColumns(descriptionOf(table).stored().name(), columns));
  }

  @Override
  public void append(Insert insert, String token) {
    // The typed header would not show a new column, default or engine.
    checkUnchanged(insert.table());
    send(insert, token, null, null);
  }

  /**
   * The query's id keeps a successor out for as long as an insert that passed its condition runs.
   */
  @Override
  public void append(Insert insert, Intent intent) {
    send(insert, intent.token(), intents.isOpenSql(intent), intents.idOf(intent.stream()));
  }

  @Override
  public @Nullable Intent newestIntent(Intent.Stream stream) {
    return intents.newest(stream);
  }

  @Override
  public void claim(Intent intent) {
    intents.claim(intent);
  }

  @Override
  public void finish(List<Intent> done) {
    intents.store(done);
  }

  /** Forgets what was written from these partitions, or if none is given, from any. */
  public void resetIntents(Set<TopicPartition> partitions) {
    if (options.sink().keepsIntents()) {
      intents.reset(partitions);
    }
  }

  @Override
  public void abort() {
    session.abort();
  }

  @Override
  public void close() {
    session.close();
  }

  IntentTable intents() {
    return intents;
  }

  QualifiedName qualified(TableName name) {
    return QualifiedName.of(name, options.connection().database());
  }

  /** A table that was described twice may have changed in between. */
  Description descriptionOf(Table table) {
    Description description = requireNonNull(described.get(table.name()));
    if (!description.table().version().equals(table.version())) {
      throw new TableChangedException(table);
    }
    return description;
  }

  /** Sends an insert of no rows, which meets every refusal that is not a row's. */
  void tryInsert(InsertRequest request) {
    session.insert(
        request.into(),
        request.body(List.of()),
        settings.forRows(0, UUID.randomUUID().toString()),
        null);
  }

  private void send(
      Insert insert, String token, @Nullable String condition, @Nullable String queryId) {
    Description table = descriptionOf(insert.table());
    InsertRequest request = new InsertRequest(table, insert.columns(), insert.partial(), condition);
    try {
      session.insert(
          request.into(),
          request.body(insert.rows()),
          settings.forRows(insert.rows().size(), token),
          queryId);
    } catch (MisconfigurationException e) {
      throw blame(e, insert.table(), request);
    }
  }

  private ConnectException blame(
      MisconfigurationException failure, Table table, InsertRequest request) {
    checkUnchanged(table);
    StoredTable stored = descriptionOf(table).stored();
    String cause = Failures.explain(failure);
    // A view fails after the table has kept the rows, so only the table's own constraint clears it.
    boolean mayBeOfView =
        !stored.views().isEmpty() && !(Failures.isConstraint(failure) && stored.hasConstraints());
    if (Failures.mayBeOfRow(failure) && !mayBeOfView) {
      try {
        tryInsert(request);
        return new BadRecordException(table.name() + " refused the record: " + cause);
      } catch (MisconfigurationException evenWithNoRows) {
        checkUnchanged(table);
      }
    }
    return new MisconfigurationException("cannot write to " + table.name() + ": " + cause, failure);
  }
}
