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
import java.time.Duration;

/**
 * The token for each try of an insert that is made at least once. A retry keeps the token, so that
 * a table with a window drops a repeat, except where the table might drop rows that it does not
 * have.
 */
public final class RetryTokens {
  private final ClickHouseSession session;
  private String first = "";
  private String current = "";
  private boolean retrying;
  private boolean refused;

  public RetryTokens(ClickHouseSession session) {
    this.session = session;
  }

  /** Each try of an insert is given the same first token. */
  public String tokenFor(ClickHouseTable table, String firstToken) {
    if (!firstToken.equals(first)) {
      first = firstToken;
      current = firstToken;
    } else if (retrying && mayDropMissingRows(table.layout())) {
      current = InsertTokens.next();
    }
    retrying = false;
    return current;
  }

  public void failed(OutageException outage) {
    retrying = true;
    refused = ClickHouseErrorClassifier.isEarlyRefusal(outage);
  }

  /**
   * A table that is not replicated records a token just before its part, and its server may have
   * been killed between the two. A Distributed table may also give each shard other rows.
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
        && uptime().compareTo(InsertTokens.ageOf(current)) <= 0;
  }

  private Duration uptime() {
    return Duration.ofSeconds(Long.parseLong(session.scalar("SELECT uptime()")));
  }
}
