package io.tenon.connect.clickhouse.insert;

import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.Sharding;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.InsertTokens;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;

/**
 * Chooses the deduplication token for each try of an at-least-once insert. A retry normally keeps
 * the token, so that a table with a deduplication window drops the duplicate. It gets a new token
 * if the old token might make a table drop rows that it never stored, because a duplicate is
 * allowed and a loss is not.
 */
public final class RetryTokens {
  private final ClickHouseSession session;
  private final Clock clock;
  private String first = "";
  private String current = "";
  private boolean retrying;
  private boolean refused;

  public RetryTokens(ClickHouseSession session, Clock clock) {
    this.clock = clock;
    this.session = session;
  }

  /**
   * Returns the token to send. The caller passes the same {@code firstToken} for every try of an
   * insert.
   */
  public String tokenFor(ClickHouseTable table, String firstToken) {
    if (!firstToken.equals(first)) {
      first = firstToken;
      current = firstToken;
    } else if (retrying && mayDropMissingRows(table.layout())) {
      current = InsertTokens.next(clock);
    }
    retrying = false;
    return current;
  }

  public void failed(OutageException outage) {
    retrying = true;
    refused = ClickHouseErrorClassifier.isEarlyRefusal(outage);
  }

  /**
   * Whether the old token might make a table drop rows that it lacks. A table that is not
   * replicated records a token just before it commits the part, and its server may have been killed
   * between the two. A Distributed table may also give each shard different rows on a retry.
   */
  private boolean mayDropMissingRows(StorageLayout layout) {
    for (StorageTable storage : layout.storages()) {
      TableMetadata table = storage.table();
      if (table.isDistributed() && !(refused && table.isDeterministic(Sharding.keyOf(table)))) {
        return true;
      } else if (storage.shard() > 0 && !table.isReplicated() && !refused) {
        return true;
      }
    }
    return (!layout.hidden().isEmpty()
            || layout.storages().stream().anyMatch(StorageTable::isLocal))
        && uptime().compareTo(InsertTokens.ageOf(current, clock)) <= 0;
  }

  private Duration uptime() {
    return Duration.ofSeconds(Long.parseLong(session.scalar("SELECT uptime()")));
  }
}
