package io.tenon.connect.converters.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.time.Clock;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The authentication headers of requests to a registry. */
final class RegistryCredentials {
  private static final String BASIC_SOURCE = "basic.auth.credentials.source";
  private static final String USER_INFO = "basic.auth.user.info";
  private static final String OLD_USER_INFO = "schema.registry." + USER_INFO;
  private static final String BEARER_SOURCE = "bearer.auth.credentials.source";
  private static final String TOKEN = "bearer.auth.token";
  private static final String CLUSTER = "bearer.auth.logical.cluster";
  private static final String POOL = "bearer.auth.identity.pool.id";

  private final Map<String, String> headers = new LinkedHashMap<>();
  private final @Nullable OAuthTokens oauthTokens;

  private enum BasicSource {
    URL,
    USER_INFO
  }

  private enum BearerSource {
    STATIC_TOKEN,
    OAUTHBEARER
  }

  RegistryCredentials(AbstractConfig config, HttpRequester http, Clock clock) {
    boolean oauth =
        OptionGroup.chosen(config, BEARER_SOURCE, BearerSource.class) == BearerSource.OAUTHBEARER;
    oauthTokens = oauth ? new OAuthTokens(config, http, clock) : null;
    String user = secret(config, secret(config, USER_INFO).isEmpty() ? OLD_USER_INFO : USER_INFO);
    String token = secret(config, TOKEN);
    if (user.isEmpty()
        && OptionGroup.chosen(config, BASIC_SOURCE, BasicSource.class) == BasicSource.USER_INFO) {
      throw new OptionException(USER_INFO, "it is needed with " + BASIC_SOURCE + "=USER_INFO");
    } else if (!user.isEmpty() && (oauth || !token.isEmpty())) {
      throw new OptionException(USER_INFO, "use either a basic login or a bearer token");
    } else if (!user.isEmpty()) {
      put(USER_INFO, "Authorization", basic(user));
    } else if (!token.isEmpty()) {
      put(TOKEN, "Authorization", "Bearer " + token);
    }
    put(CLUSTER, "target-sr-cluster", config.getString(CLUSTER));
    put(POOL, "Confluent-Identity-Pool-Id", config.getString(POOL));
    config
        .originalsWithPrefix("request.header.")
        .forEach((name, value) -> put("request.header." + name, name, String.valueOf(value)));
  }

  static void define(OptionGroup group) {
    group
        .choice(
            BASIC_SOURCE,
            BasicSource.class,
            BasicSource.URL,
            "Where a basic login comes from. `" + USER_INFO + "` is used whenever it is set.")
        .optional(USER_INFO, ConfigDef.Type.PASSWORD, null, "As in `user:password`.")
        .optional(OLD_USER_INFO, ConfigDef.Type.PASSWORD, null, "Its older name.")
        .choice(
            BEARER_SOURCE,
            BearerSource.class,
            BearerSource.STATIC_TOKEN,
            "Where a bearer token comes from.")
        .optional(TOKEN, ConfigDef.Type.PASSWORD, null, "The static token.");
    OAuthTokens.define(group);
    group
        .optional(CLUSTER, ConfigDef.Type.STRING, "", "Sent as the header `target-sr-cluster`.")
        .optional(
            POOL,
            ConfigDef.Type.STRING,
            "",
            "Sent as `Confluent-Identity-Pool-Id`. Any `request.header.X` is sent as `X`.");
  }

  static String basic(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }

  static String secret(AbstractConfig config, String option) {
    Password secret = config.getPassword(option);
    return secret == null ? "" : secret.value();
  }

  void addTo(HttpRequest.Builder request, Endpoint endpoint) {
    String login = endpoint.login();
    if (login != null) {
      request.setHeader("Authorization", basic(login));
    }
    headers.forEach(request::setHeader);
    if (oauthTokens != null) {
      request.setHeader("Authorization", "Bearer " + oauthTokens.token());
    }
  }

  /**
   * Discards an OAuth token that the registry has refused. Returns false if OAuth is not in use.
   */
  boolean invalidateToken() {
    if (oauthTokens != null) {
      oauthTokens.invalidate();
    }
    return oauthTokens != null;
  }

  /** Validates the header now, because the JDK's own error would reveal the header's value. */
  private void put(String option, String header, String value) {
    try {
      HttpRequest.newBuilder().header(header, value);
    } catch (IllegalArgumentException e) {
      throw new OptionException(option, "it cannot be sent as an HTTP header");
    }
    if (!value.isEmpty()) {
      headers.put(header, value);
    }
  }
}
