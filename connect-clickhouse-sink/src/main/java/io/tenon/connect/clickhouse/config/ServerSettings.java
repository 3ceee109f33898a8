package io.tenon.connect.clickhouse.config;

import io.tenon.connect.clickhouse.connection.ClickHouseConnectionOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.core.config.OptionException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The server settings that statements are sent with. Any of the sink's own settings that the
 * server's version does not support is left out.
 */
public final class ServerSettings {
  /** With this setting, a table commits its rows before it passes them to its views. */
  public static final String COMMIT_BEFORE_VIEWS =
      "wait_for_part_commit_in_dependent_materialized_views";

  private static final String CUSTOM_ERROR_CODES = "allow_custom_error_code_in_throwif";

  /** The user's settings override these. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "async_insert", "0",
          // A backlog may well span many partitions, and exceeding the server's limit gives the
          // error code of an outage, so the insert would be retried and never succeed.
          "max_partitions_per_insert_block", "0");

  /** These describe how the body is encoded, and override the user's settings. */
  private static final Map<String, String> FORMAT =
      Map.ofEntries(
          Map.entry("input_format_with_names_use_header", "1"),
          Map.entry("input_format_with_types_use_header", "1"),
          Map.entry("input_format_skip_unknown_fields", "0"),
          Map.entry("input_format_null_as_default", "0"),
          Map.entry("input_format_binary_decode_types_in_binary_format", "0"),
          Map.entry("input_format_binary_read_json_as_string", "1"),
          Map.entry("send_progress_in_http_headers", "0"),
          Map.entry(CUSTOM_ERROR_CODES, "1"),
          // These let input() accept every type that the table has.
          Map.entry("flatten_nested", "0"),
          Map.entry("allow_suspicious_low_cardinality_types", "1"),
          Map.entry("allow_suspicious_variant_types", "1"),
          Map.entry("allow_suspicious_fixed_string_types", "1"));

  /** With any other values, the server could acknowledge rows that it never stores. */
  private static final Map<String, String> DURABLE =
      Map.of(
          "wait_for_async_insert", "1",
          "distributed_foreground_insert", "1",
          "insert_distributed_sync", "1",
          "skip_unavailable_shards", "0",
          "input_format_allow_errors_num", "0",
          "input_format_allow_errors_ratio", "0");

  /** With any other values, deduplication tokens or the fence would not work. */
  private static final Map<String, String> DEDUPLICATING =
      Map.of(
          "insert_deduplicate", "1",
          "deduplicate_insert", "enable",
          "deduplicate_insert_select", "force_enable",
          "deduplicate_blocks_in_dependent_materialized_views", "1",
          "select_sequential_consistency", "1",
          "replace_running_query", "0",
          "use_query_cache", "0");

  /**
   * These keep an insert in one block, because a deduplication token applies to one block. That
   * also makes the insert all or nothing in each partition.
   */
  private static final List<String> BLOCK_ROWS =
      List.of("max_insert_block_size", "min_insert_block_size_rows", "max_block_size");

  private static final List<String> BLOCK_LIMITS =
      List.of(
          "max_insert_block_size_bytes",
          "input_format_max_block_size_bytes",
          "input_format_max_block_wait_ms");

  private static final List<String> OVERFLOW_MODES =
      List.of("read", "set", "group_by", "distinct", "timeout");

  private static final String TOKEN = "insert_deduplication_token";

  private final ClickHouseSession session;
  private final Map<String, String> userSettings;
  private final boolean exactlyOnce;
  private Set<String> supported = Set.of();

  public ServerSettings(
      ClickHouseSession session, Map<String, String> userSettings, boolean exactlyOnce) {
    this.session = session;
    this.userSettings = userSettings;
    this.exactlyOnce = exactlyOnce;
  }

  /** Throws {@link OptionException} for a setting that could lose or repeat records. */
  static void check(Map<String, String> userSettings, boolean exactlyOnce) {
    userSettings.forEach(
        (name, text) -> {
          String value = text.toLowerCase(Locale.ROOT).replace("true", "1").replace("false", "0");
          if (List.of(TOKEN, "query", "query_id").contains(name)
              || !DURABLE.getOrDefault(name, value).equals(value)) {
            throw new OptionException(
                ClickHouseConnectionOptions.SETTINGS, name + " could lose records; leave it out");
          } else if (exactlyOnce && !DEDUPLICATING.getOrDefault(name, value).equals(value)) {
            throw new OptionException(
                ClickHouseConnectionOptions.SETTINGS,
                name + " would undo exactly_once; leave it out");
          }
        });
  }

  public Map<String, String> forInsert(int rows, String token) {
    Map<String, String> own = new HashMap<>(FORMAT);
    own.putAll(DURABLE);
    own.putAll(exactlyOnce ? DEDUPLICATING : Map.of());
    BLOCK_ROWS.forEach(name -> own.put(name, Integer.toString(Math.max(rows + 1, 1 << 16))));
    BLOCK_LIMITS.forEach(name -> own.put(name, "0"));
    own.put(TOKEN, token);
    if (exactlyOnce) {
      own.put(COMMIT_BEFORE_VIEWS, "1");
    }
    Map<String, String> settings = onlySupported(DEFAULTS);
    settings.putAll(userSettings);
    settings.putAll(onlySupported(own));
    return settings;
  }

  /**
   * The extra settings of a search for stored rows. A row that the search overlooks is stored
   * twice, so the search must fail rather than return a partial result, and must see deleted rows
   * too.
   */
  public Map<String, String> forSearch(Duration limit) {
    Map<String, String> own = new HashMap<>();
    OVERFLOW_MODES.forEach(name -> own.put(name + "_overflow_mode", "throw"));
    own.put("max_execution_time", Double.toString(limit.toMillis() / 1000.0));
    own.putAll(Map.of("apply_deleted_mask", "0", "apply_patch_parts", "0", "final", "0"));
    own.put("distributed_product_mode", "global");
    return onlySupported(own);
  }

  /**
   * The settings of a query of this length that reads stored rows back. It must see every row that
   * has been acknowledged, and fail rather than return a partial result.
   */
  public Map<String, String> forReadingBack(int queryLength) {
    Map<String, String> own = new HashMap<>(FORMAT);
    OVERFLOW_MODES.forEach(name -> own.put(name + "_overflow_mode", "throw"));
    own.putAll(Map.of("result_overflow_mode", "throw", "final", "0", "use_query_cache", "0"));
    own.put("select_sequential_consistency", "1");
    own.put("output_format_binary_write_json_as_string", "1");
    own.put("max_query_size", Integer.toString(Math.max(1 << 18, 4 * queryLength)));
    return onlySupported(own);
  }

  /** A truncate inserts what it selects, and must fail rather than overlook a row. */
  public Map<String, String> forTruncate() {
    Map<String, String> own =
        new HashMap<>(Map.of("select_sequential_consistency", "1", "use_query_cache", "0"));
    OVERFLOW_MODES.forEach(name -> own.put(name + "_overflow_mode", "throw"));
    Map<String, String> settings = forInsert(0, UUID.randomUUID().toString());
    settings.putAll(onlySupported(own));
    return settings;
  }

  public Map<String, String> forState(String token) {
    Map<String, String> own = new HashMap<>(DEDUPLICATING);
    own.putAll(DEFAULTS);
    own.put(TOKEN, token);
    own.putAll(FORMAT);
    own.putAll(DURABLE);
    return onlySupported(own);
  }

  public boolean supports(String setting) {
    return !onlySupported(Map.of(setting, "")).isEmpty();
  }

  private Map<String, String> onlySupported(Map<String, String> wanted) {
    if (supported.isEmpty()) {
      supported =
          session.query("SELECT name FROM system.settings").stream()
              .map(row -> row.get(0))
              .collect(Collectors.toUnmodifiableSet());
    }
    Map<String, String> settings = new HashMap<>(wanted);
    settings.keySet().retainAll(supported);
    return settings;
  }
}
