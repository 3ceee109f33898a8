package io.tenon.connect.benchmarks.workload;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The table that orders are joined to. */
public final class Customers {
  private static final List<String> TIERS = List.of("bronze", "silver", "gold");

  private Customers() {}

  public static void create(Database database) {
    database.execute("CREATE TABLE customers (id bigint PRIMARY KEY, name text, tier text)");
    add(database, 0, ShopOrder.CUSTOMERS);
  }

  public static void add(Database database, int from, int to) {
    database.execute(
        "INSERT INTO customers SELECT n, 'Customer ' || n, ('{"
            + String.join(",", TIERS)
            + "}'::text[])[1 + n % 3]"
            + " FROM generate_series("
            + from
            + ", "
            + (to - 1)
            + ") n");
    database.execute("VACUUM ANALYZE customers");
  }

  /** Writes the same table to a compacted topic, with the given number of customers. */
  public static void fill(Topics topics, String topic, int count) {
    topics.createTable(topic, 1, Map.of());
    for (int id = 0; id < count; id++) {
      topics.send(topic, ShopOrder.key(id), json(name(id), id));
    }
    topics.flush();
  }

  public static String json(String name, long id) {
    return "{\"name\":\"" + name + "\",\"tier\":\"" + tier(id) + "\"}";
  }

  public static String name(long id) {
    return "Customer " + id;
  }

  public static String tier(long id) {
    return TIERS.get((int) (id % TIERS.size()));
  }

  /** The options of a lookup whose cache can hold every customer. */
  public static Map<String, String> lookup(String url, String cache) {
    Map<String, String> options = new HashMap<>();
    options.put("connection.url", url);
    options.put("connection.user", Postgres.USER);
    options.put("connection.password", Postgres.PASSWORD);
    options.put("table", "customers");
    options.put("on", "customer_id=id");
    options.put("lookup.cache", cache);
    if (cache.equals("PARTIAL")) {
      options.put("lookup.partial-cache.max-rows", Integer.toString(2 * ShopOrder.CUSTOMERS));
    } else if (cache.equals("FULL")) {
      options.put("lookup.full-cache.periodic-reload.interval", "1 h");
    }
    return options;
  }
}
