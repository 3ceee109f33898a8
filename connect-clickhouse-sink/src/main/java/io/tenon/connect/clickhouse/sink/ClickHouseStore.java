package io.tenon.connect.clickhouse.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.Failures;
import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Insert;
import io.tenon.connect.core.table.Intent;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.PartitionStore;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.table.Tokens;
import io.tenon.connect.core.value.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private final PartitionRows partitions;
  private final LostParts lostParts;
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
    partitions = new PartitionRows(options);
    lostParts = new LostParts(session);
    definitions = new TableDefinitions(options);
  }

  @Override
  public @Nullable Table describe(TableName name) {
    StoredTable stored = system.find(qualified(name));
    if (stored == null) {
      return null;
    }
    Description description =
        Description.of(
            stored,
            options,
            options.sink().keepsIntents() ? Deduplication.require(stored, system) : 0);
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
    StoredTable stored = descriptionOf(table).stored();
    String names =
        columns.stream().map(column -> Names.quote(column.name())).collect(joining(", "));
    if (stored.engine().matches("Buffer|Distributed|MaterializedView")) {
      throw new MisconfigurationException(
          table.name()
              + " is a "
              + stored.engine()
              + ", which passes its rows on; add "
              + names
              + " to the table behind it, and then to it");
    }
    session.execute(definitions.addColumns(stored.name(), columns));
    if (system.version(stored.name()).equals(table.version())) {
      throw new MisconfigurationException(
          table.name()
              + " takes no column "
              + names
              + ", because it has columns whose names start with that and a dot; flatten the"
              + " field");
    }
  }

  @Override
  public void append(Insert insert, String token) {
    // The typed header would not show a new column, default or engine.
    checkUnchanged(insert.table());
    InsertRequest request = requestFor(insert, null);
    boolean trusted = !lostParts.arePossible(request.table().stored(), token);
    send(insert, request, trusted ? token : Tokens.next(), null);
  }

  /**
   * The query's id keeps a successor out for as long as an insert that passed its condition runs.
   */
  @Override
  public void append(Insert insert, Intent intent, Doubt doubt) {
    InsertRequest request = requestFor(insert, intents.isOpenSql(intent));
    String queryId = intents.idOf(intent.stream());
    send(insert, request, intent.token(), queryId);
    if (doubt != Doubt.NONE && lostParts.arePossible(request.table().stored(), intent.token())) {
      Optional<String> into = request.intoWhereMissing();
      if (doubt == Doubt.OTHER_ROWS) {
        LostParts.warnUnchecked(intent, "its rows were made anew, and may differ");
      } else if (into.isEmpty()) {
        LostParts.warnUnchecked(intent, "its rows cannot be compared with the table's");
      } else {
        LostParts.restore(intent, () -> sendMissing(insert, request, into.get(), queryId));
      }
    }
  }

  @Override
  public String checksOf(Table table) {
    return descriptionOf(table).stored().checks();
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
  public PartitionStore partitions() {
    return partitions;
  }

  @Override
  public void abort() {
    session.abort();
  }

  @Override
  public void close() {
    try (partitions) {
      session.close();
    }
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
    send(request, List.of(), UUID.randomUUID().toString(), null);
  }

  private InsertRequest requestFor(Insert insert, @Nullable String condition) {
    return new InsertRequest(
        descriptionOf(insert.table()), insert.columns(), insert.partial(), condition);
  }

  private long sendMissing(Insert insert, InsertRequest request, String into, String queryId) {
    Description table = request.table();
    Duration limit = options.connection().insertTimeout().dividedBy(2);
    return session.insert(
        table.stored().name().database(),
        into,
        request.body(insert.rows()),
        settings.forMissingRows(insert.rows().size(), table.window(), limit),
        queryId);
  }

  private void send(Insert insert, InsertRequest request, String token, @Nullable String queryId) {
    Description table = request.table();
    boolean maySpanTooMany = table.window() > 0 && insert.rows().size() > table.window();
    for (boolean again = false; ; again = true) {
      try {
        send(request, insert.rows(), token, queryId);
        return;
      } catch (MisconfigurationException e) {
        throw Failures.mayBeOfRow(e)
            ? blame(e, Failures.isConstraint(e), request)
            : unwritable(e, table);
      } catch (OutageException e) {
        // Two codes of outages also have a cause in the rows, which shows in that it comes again.
        boolean tooMany = maySpanTooMany && Failures.isTooManyParts(e);
        if (!tooMany && !Failures.isEarlyEnd(e)) {
          throw e;
        }
        tryInsert(request);
        if (again) {
          throw tooMany
              ? new BadRecordException(
                  "the rows span more partitions than " + table.table().name() + " has tokens for")
              : blame(e, false, request);
        }
      }
    }
  }

  private void send(
      InsertRequest request,
      List<@Nullable Object[]> rows,
      String token,
      @Nullable String queryId) {
    Description table = request.table();
    session.insert(
        table.stored().name().database(),
        request.into(),
        request.body(rows),
        settings.forRows(rows.size(), token, table.window()),
        queryId);
  }

  /**
   * A row is blamed only if the insert is sound with none, and the failure came before anything was
   * stored.
   */
  private ConnectException blame(
      ConnectException failure, boolean ofConstraint, InsertRequest request) {
    Description table = request.table();
    checkUnchanged(table.table());
    if (ofConstraint
        ? hasConstraintBehindAView(table.stored())
        : (!table.stored().next().isEmpty() || table.stored().mayFailHalfway())) {
      return unwritable(failure, table);
    }
    try {
      tryInsert(request);
    } catch (MisconfigurationException evenWithNoRows) {
      return unwritable(failure, table);
    }
    return new BadRecordException(
        table.table().name() + " refused the record: " + Failures.explain(failure),
        Failures.rowAtFault(failure));
  }

  private boolean hasConstraintBehindAView(StoredTable table) {
    List<QualifiedName> hidden = new ArrayList<>();
    return system.reachedFrom(table, hidden::add).stream()
            .skip(1)
            .anyMatch(StoredTable::hasConstraints)
        || !hidden.isEmpty();
  }

  private ConnectException unwritable(ConnectException failure, Description table) {
    checkUnchanged(table.table());
    return new MisconfigurationException(
        "cannot write to " + table.table().name() + ": " + Failures.explain(failure), failure);
  }
}
