package io.tenon.connect.it.stress;

import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;

/** Sums and counts, in rows that all tasks write. */
final class SumFlow extends SinkFlow {
  private static final int ACCOUNTS = 5;

  private final Map<Integer, LongSummaryStatistics> model = new HashMap<>();

  SumFlow(CampaignServers servers, String name) {
    super(servers, name, servers.onPostgres(name), Guarantee.EXACTLY_ONCE);
    database.execute("CREATE TABLE t (account int PRIMARY KEY, n bigint, events bigint)");
    set(
        "insert.mode=upsert",
        "pk.mode=record_value",
        "pk.fields=account",
        "merge.functions=n:sum,events:count");
  }

  @Override
  void sendGood(int number, Random random) {
    int account = random.nextInt(ACCOUNTS);
    model.computeIfAbsent(account, first -> new LongSummaryStatistics()).accept(number);
    sendJson(number, number, "{'account':" + account + ",'n':" + number + "}");
  }

  @Override
  void sendBad(int number, Random random) {
    sendJson(number, number, random.nextBoolean() ? "{" : "{'account':1,'n':'many'}");
  }

  @Override
  ResultDiff diff() {
    return ResultDiff.of(
        model.entrySet().stream()
            .map(
                row ->
                    row.getKey() + "|" + row.getValue().getSum() + "|" + row.getValue().getCount())
            .toList(),
        database.rows("SELECT account, n, events FROM t"));
  }
}
