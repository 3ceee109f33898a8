package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.Failures;
import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.table.Tokens;
import java.time.Duration;

/**
 * The token for each try of an insert that is made at least once. A retry keeps the token, so that
 * a table with a window drops a repeat, except where the table might drop rows that it does not
 * have.
 */
final class RetryTokens {
  private final Session session;
  private String first = "";
  private String current = "";
  private boolean retrying;
  private boolean refused;

  RetryTokens(Session session) {
    this.session = session;
  }

  /** Each try of an insert is given the same first token. */
  String tokenFor(Description table, String firstToken) {
    if (!firstToken.equals(first)) {
      first = firstToken;
      current = firstToken;
    } else if (retrying && mayDropMissingRows(table.layout())) {
      current = Tokens.next();
    }
    retrying = false;
    return current;
  }

  void failed(OutageException outage) {
    retrying = true;
    refused = Failures.isEarlyRefusal(outage);
  }

  /**
   * A table that is not replicated records a token just before its part, and its server may have
   * been killed between the two. A Distributed table may also give each shard other rows.
   */
  private boolean mayDropMissingRows(StorageLayout layout) {
    for (Storage storage : layout.storages()) {
      StoredTable table = storage.table();
      if (table.isDistributed() && !(refused && table.isRepeatable(Sharding.keyOf(table)))) {
        return true;
      } else if (storage.shard() > 0 && !table.isReplicated() && !refused) {
        return true;
      }
    }
    return (!layout.hidden().isEmpty() || layout.storages().stream().anyMatch(Storage::isLocal))
        && uptime().compareTo(Tokens.ageOf(current)) <= 0;
  }

  private Duration uptime() {
    return Duration.ofSeconds(Long.parseLong(session.execute("SELECT uptime()").get(0).get(0)));
  }
}
