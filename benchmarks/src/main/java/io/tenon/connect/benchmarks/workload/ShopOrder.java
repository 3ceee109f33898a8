package io.tenon.connect.benchmarks.workload;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The record of every workload. Its fields are derived from its key and its position in the topic.
 */
public record ShopOrder(
    long id,
    long customerId,
    long seq,
    int productId,
    int quantity,
    double amount,
    String status,
    String country,
    @Nullable String note,
    boolean paid) {

  public static final int CUSTOMERS = 200_000;

  /** How many orders the join benchmarks process. */
  public static final int JOINED = 1_000_000;

  public static final String CLICKHOUSE_COLUMNS =
      "id Int64, customer_id Int64, seq Int64, product_id Int32, quantity Int32, amount Float64,"
          + " status String, country String, note Nullable(String), paid Bool";
  public static final String COLUMNS =
      "id bigint PRIMARY KEY, customer_id bigint, seq bigint, product_id int, quantity int,"
          + " amount double precision, status text, country text, note text, paid boolean";
  public static final String DECLARATION =
      "id BIGINT, customer_id BIGINT, seq BIGINT, product_id INT, quantity INT, amount DOUBLE,"
          + " status STRING, country STRING, note STRING, paid BOOLEAN";
  static final int WIDTH = 10;
  static final String KEY_SCHEMA = struct(fields("id:int64"));
  static final String FIELDS =
      fields(
          "id:int64",
          "customer_id:int64",
          "seq:int64",
          "product_id:int32",
          "quantity:int32",
          "amount:double",
          "status:string",
          "country:string",
          "note:string",
          "paid:boolean");
  static final String SCHEMA = struct(FIELDS);

  private static final List<String> STATUSES =
      List.of("new", "paid", "packed", "shipped", "delivered");
  private static final List<String> COUNTRIES = List.of("BR", "DE", "FR", "IN", "JP", "NO", "US");

  public static ShopOrder of(long id, long seq) {
    SplittableRandom random = new SplittableRandom(seq);
    return new ShopOrder(
        id,
        random.nextInt(CUSTOMERS),
        seq,
        random.nextInt(10_000),
        1 + random.nextInt(9),
        random.nextInt(100_000) / 100.0,
        STATUSES.get(random.nextInt(STATUSES.size())),
        COUNTRIES.get(random.nextInt(COUNTRIES.size())),
        random.nextInt(4) == 0
            ? null
            : "leave at door " + Long.toString(random.nextLong() >>> 8, 36),
        random.nextBoolean());
  }

  static ShopOrder parse(List<String> values) {
    return new ShopOrder(
        Long.parseLong(values.get(0)),
        Long.parseLong(values.get(1)),
        Long.parseLong(values.get(2)),
        Integer.parseInt(values.get(3)),
        Integer.parseInt(values.get(4)),
        Double.parseDouble(values.get(5)),
        values.get(6),
        values.get(7),
        values.get(8).equals("null") ? null : values.get(8),
        values.get(9).matches("t.*|1"));
  }

  public ShopOrder withCustomer(long customer) {
    return new ShopOrder(
        id, customer, seq, productId, quantity, amount, status, country, note, paid);
  }

  /** Returns {@link #DECLARATION} with {@code KEY} or {@code PRIMARY KEY} after the id. */
  public static String declarationWithId(String constraint) {
    return DECLARATION.replaceFirst("id BIGINT", "id BIGINT " + constraint);
  }

  public static String key(long id) {
    return "{\"id\":" + id + "}";
  }

  public ObjectNode tree() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("id", id)
        .put("customer_id", customerId)
        .put("seq", seq)
        .put("product_id", productId)
        .put("quantity", quantity)
        .put("amount", amount)
        .put("status", status)
        .put("country", country)
        .put("note", note)
        .put("paid", paid);
  }

  /** Returns the order as a row of an insert's {@code VALUES}. */
  public String sql() {
    return ("("
            + id
            + ","
            + customerId
            + ","
            + seq
            + ","
            + productId
            + ","
            + quantity
            + ","
            + amount)
        + (",'"
            + status
            + "','"
            + country
            + "',"
            + (note == null ? "NULL" : "'" + note + "'")
            + ","
            + paid
            + ")");
  }

  public String json() {
    return ("{\"id\":" + id + ",\"customer_id\":" + customerId + ",\"seq\":" + seq)
        + (",\"product_id\":" + productId + ",\"quantity\":" + quantity + ",\"amount\":" + amount)
        + (",\"status\":\"" + status + "\",\"country\":\"" + country + '"')
        + (",\"note\":" + (note == null ? "null" : '"' + note + '"') + ",\"paid\":" + paid + "}");
  }

  static String struct(String fields) {
    return "{\"type\":\"struct\",\"optional\":true,\"fields\":[" + fields + "]}";
  }

  private static String fields(String... fields) {
    return Stream.of(fields)
        .map(field -> field.split(":", 2))
        .map(
            parts ->
                "{\"field\":\"%s\",\"type\":\"%s\",\"optional\":%s}"
                    .formatted(parts[0], parts[1], parts[0].equals("note")))
        .collect(joining(","));
  }
}
