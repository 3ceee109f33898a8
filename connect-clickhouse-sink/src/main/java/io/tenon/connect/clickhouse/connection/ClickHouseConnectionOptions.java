package io.tenon.connect.clickhouse.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.clickhouse.client.api.ClientConfigProperties;
import com.clickhouse.jdbc.DriverProperties;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.PluginVersion;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.types.Password;

/**
 * How to reach the server. The options have the names that ClickHouse's own connector gives them.
 *
 * @param driver the driver's properties, including the credentials
 * @param settings the user's server settings for each insert
 */
public record ClickHouseConnectionOptions(
    String host,
    int port,
    boolean ssl,
    String database,
    Map<String, Password> driver,
    Map<String, String> settings,
    Duration timeout,
    Duration insertTimeout) {
  public static final String HOSTNAME = "hostname";
  public static final String DATABASE = "database";
  public static final String USERNAME = "username";
  public static final String SETTINGS = "clickhouseSettings";
  static final String PASSWORD = "password";
  static final String SSL = "ssl";

  private static final String PORT = "port";
  private static final String SNI = "ssl_socket_sni";
  private static final String PROPERTIES = "jdbcConnectionProperties";
  private static final String PROXY_TYPE = "proxyType";
  private static final String PROXY_HOST = "proxyHost";
  private static final String PROXY_PORT = "proxyPort";
  private static final String TIMEOUT = "timeoutSeconds";
  private static final String INSERT_TIMEOUT = "clickhouseClientInsertTimeoutMs";

  /** The present names of properties that version 1 of the client named differently. */
  private static final Map<String, String> RENAMED =
      Map.of(
          "sslmode",
          "ssl_mode",
          "sslkey",
          "ssl_key",
          "connect_timeout",
          "connection_timeout",
          "proxy_username",
          "proxy_user",
          "alive_timeout",
          "http_keep_alive_timeout");

  private enum Proxy {
    NONE,
    IGNORE,
    DIRECT,
    HTTP,
    SOCKS
  }

  public static void define(ConfigDef definition) {
    new OptionGroup(definition, "Connection")
        .required(
            HOSTNAME,
            ConfigDef.Type.STRING,
            OptionGroup.parsedBy(ClickHouseConnectionOptions::checkHost),
            "The server's name or address.")
        .optional(
            PORT,
            ConfigDef.Type.INT,
            null,
            OptionGroup.positive(),
            "Its HTTP port. By default 8443 with `ssl`, and 8123 without.")
        .optional(SSL, ConfigDef.Type.BOOLEAN, false, "Use HTTPS.")
        .optional(
            DATABASE,
            ConfigDef.Type.STRING,
            "default",
            "The database of tables that name none, and of the state table.")
        .optional(USERNAME, ConfigDef.Type.STRING, "default", "The user to log in as.")
        .optional(PASSWORD, ConfigDef.Type.PASSWORD, "", "That user's password.")
        .optional(
            SETTINGS,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(text -> pairs(text, ',')),
            "`name=value,...` of server settings for each insert.")
        .optional(
            PROPERTIES,
            ConfigDef.Type.PASSWORD,
            "",
            "`name=value&...` for the client, such as `sslrootcert=/etc/ca.pem`.")
        .optional(
            SNI,
            ConfigDef.Type.STRING,
            "",
            "The server name that TLS asks for. The client then does not check the certificate's"
                + " name.")
        .choice(
            PROXY_TYPE, Proxy.class, Proxy.NONE, "The kind of proxy. The first three mean none.")
        .optional(PROXY_HOST, ConfigDef.Type.STRING, "", "The proxy's name or address.")
        .optional(
            PROXY_PORT, ConfigDef.Type.INT, -1, ConfigDef.Range.between(-1, 65_535), "Its port.")
        .shownWith(PROXY_TYPE, List.of("http", "socks"), PROXY_HOST, PROXY_PORT)
        .optional(
            TIMEOUT,
            ConfigDef.Type.INT,
            30,
            Range.between(1, 86_400),
            "The longest that anything but an insert may take before it counts as an outage.")
        .optional(
            INSERT_TIMEOUT,
            ConfigDef.Type.INT,
            240_000,
            Range.atLeast(100),
            "The same for an insert.");
  }

  public static ClickHouseConnectionOptions of(AbstractConfig config) {
    Map<String, String> driver = new HashMap<>();
    driver.put(
        "user", config.getString(USERNAME).isEmpty() ? "default" : config.getString(USERNAME));
    driver.put(PASSWORD, config.getPassword(PASSWORD).value());
    driver.put("connection_timeout", Long.toString(1000L * config.getInt(TIMEOUT)));
    driver.put("client_name", "tenon-connect/" + PluginVersion.CURRENT);
    driver.put("socket_tcp_nodelay", "true");
    if (!config.getString(SNI).isEmpty()) {
      driver.put(SNI, config.getString(SNI));
    }
    addProxy(config, driver);
    properties(config)
        .forEach(
            (name, value) -> {
              if (isKnown(name)) {
                driver.put(name, value);
              }
            });
    boolean ssl = Boolean.parseBoolean(driver.remove(SSL)) || config.getBoolean(SSL);
    // The client must not retry, because only the sink knows which requests are idempotent.
    // Responses are too small to compress.
    driver.putAll(
        Map.of("retry", "0", "compress", "false", "decompress", "false", "async", "false"));
    return new ClickHouseConnectionOptions(
        config.getString(HOSTNAME),
        requireNonNullElse(config.getInt(PORT), ssl ? 8443 : 8123),
        ssl,
        config.getString(DATABASE).isEmpty() ? "default" : config.getString(DATABASE),
        driver.entrySet().stream()
            .collect(
                Collectors.toUnmodifiableMap(
                    Map.Entry::getKey, entry -> new Password(entry.getValue()))),
        pairs(config.getString(SETTINGS), ','),
        Duration.ofSeconds(config.getInt(TIMEOUT)),
        Duration.ofMillis(config.getInt(INSERT_TIMEOUT)));
  }

  /** Refuses names in {@code jdbcConnectionProperties} that the client does not have. */
  public static void requireKnownProperties(AbstractConfig config) {
    List<String> unknown =
        properties(config).keySet().stream().filter(name -> !isKnown(name)).toList();
    if (!unknown.isEmpty()) {
      throw new OptionException(
          PROPERTIES,
          "version 2 of ClickHouse's client has no property "
              + String.join(" or ", unknown)
              + "; remove it, or move a setting of the server to "
              + SETTINGS);
    }
  }

  /** Whether the user has turned this server setting on. */
  public boolean isEnabled(String setting) {
    return List.of("1", "true")
        .contains(settings.getOrDefault(setting, "").toLowerCase(Locale.ROOT));
  }

  public String user() {
    return driver.getOrDefault("user", new Password("default")).value();
  }

  /**
   * The same options with timeouts of at most ten seconds, for validation and for requests from the
   * task's thread.
   */
  public ClickHouseConnectionOptions withShortTimeouts() {
    Duration limit = Duration.ofSeconds(Math.min(10, timeout.toSeconds()));
    return new ClickHouseConnectionOptions(
        host, port, ssl, database, driver, settings, limit, limit);
  }

  String address() {
    return (ssl ? "https://" : "http://")
        + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
        + ":"
        + port;
  }

  private static void checkHost(String host) {
    if (!host.matches("[\\w.-]+|\\[?[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*]?")) {
      throw new IllegalArgumentException(
          "give the name or address alone; port and ssl are options of their own");
    }
  }

  private static void addProxy(AbstractConfig config, Map<String, String> driver) {
    Proxy proxy = OptionGroup.chosen(config, PROXY_TYPE, Proxy.class);
    if (proxy == Proxy.HTTP || proxy == Proxy.SOCKS) {
      if (config.getString(PROXY_HOST).isEmpty() || config.getInt(PROXY_PORT) <= 0) {
        throw new OptionException(PROXY_TYPE, "it needs " + PROXY_HOST + " and " + PROXY_PORT);
      }
      driver.put("proxy_type", proxy.name());
      driver.put("proxy_host", config.getString(PROXY_HOST));
      driver.put("proxy_port", config.getInt(PROXY_PORT).toString());
    }
  }

  private static Map<String, String> properties(AbstractConfig config) {
    Map<String, String> properties = new TreeMap<>();
    try {
      pairs(config.getPassword(PROPERTIES).value().replaceFirst("^\\?", ""), '&')
          .forEach(
              (name, value) ->
                  properties.put(
                      RENAMED.getOrDefault(name.toLowerCase(Locale.ROOT), name),
                      URLDecoder.decode(value, UTF_8)));
    } catch (IllegalArgumentException e) {
      throw new OptionException(PROPERTIES, "expected name=value&name=value, as in a URL");
    }
    properties.computeIfPresent(
        "ssl_mode",
        (name, mode) -> mode.equalsIgnoreCase("none") ? "TRUST" : mode.toUpperCase(Locale.ROOT));
    return properties;
  }

  private static boolean isKnown(String property) {
    return property.startsWith(ClientConfigProperties.HTTP_HEADER_PREFIX)
        || property.startsWith(ClientConfigProperties.SERVER_SETTING_PREFIX)
        || Stream.of(ClientConfigProperties.values())
            .anyMatch(known -> known.getKey().equals(property))
        || Stream.of(DriverProperties.values()).anyMatch(known -> known.getKey().equals(property));
  }

  private static Map<String, String> pairs(String text, char separator) {
    Map<String, String> pairs = new TreeMap<>();
    for (String item : text.split(String.valueOf(separator), -1)) {
      String[] sides = item.split("=", 2);
      if (sides.length == 2 && !sides[0].isBlank()) {
        pairs.put(sides[0].strip(), sides[1].strip());
      } else if (!item.isBlank()) {
        throw new IllegalArgumentException("expected name=value, found " + item.strip());
      }
    }
    return pairs;
  }
}
