package io.tenon.connect.converters.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** Bearer tokens from an OAuth issuer, by the client credentials grant. */
final class OAuthTokens {
  private static final String ISSUER = "bearer.auth.issuer.endpoint.url";
  private static final String CLIENT = "bearer.auth.client.id";
  private static final String SECRET = "bearer.auth.client.secret";
  private static final String SCOPE = "bearer.auth.scope";
  private static final long ASSUMED_LIFE_SECONDS = 300;

  private final HttpRequester http;
  private final HttpRequest request;
  private final String issuer;
  private final Timer renewalTimer;
  private @Nullable String token;

  OAuthTokens(AbstractConfig config, HttpRequester http, Clock clock) {
    this.http = http;
    renewalTimer = new Timer(clock);
    URI url = Endpoint.url(ISSUER, config.getString(ISSUER));
    issuer = "the token issuer at " + url.getHost();
    String secret = RegistryCredentials.secret(config, SECRET);
    if (config.getString(CLIENT).isEmpty() || secret.isEmpty()) {
      throw new OptionException(
          secret.isEmpty() ? SECRET : CLIENT, "it is needed with OAUTHBEARER");
    }
    String scope = config.getString(SCOPE);
    request =
        HttpRequest.newBuilder(url)
            .header(
                "Authorization", RegistryCredentials.basic(config.getString(CLIENT) + ":" + secret))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .header("Accept", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "grant_type=client_credentials"
                        + (scope.isEmpty() ? "" : "&scope=" + URLEncoder.encode(scope, UTF_8))))
            .build();
  }

  static void define(OptionGroup group) {
    group
        .optional(
            ISSUER, ConfigDef.Type.STRING, "", "With `OAUTHBEARER`, the issuer's token endpoint.")
        .optional(CLIENT, ConfigDef.Type.STRING, "", "The client that asks for tokens.")
        .optional(SECRET, ConfigDef.Type.PASSWORD, null, "Its secret.")
        .optional(SCOPE, ConfigDef.Type.STRING, "", "The scope that it asks for.");
  }

  String token() {
    if (token == null || renewalTimer.isDue()) {
      HttpRequester.Response response = http.send(request, issuer);
      String fresh = response.body().path("access_token").asText();
      if (!response.isSuccess() || !fresh.matches("\\p{Graph}+")) {
        throw new MisconfigurationException(
            issuer
                + " gave no token (HTTP "
                + response.status()
                + "); check "
                + CLIENT
                + " and "
                + SECRET);
      }
      long life = response.body().path("expires_in").asLong(ASSUMED_LIFE_SECONDS);
      renewalTimer.dueIn(Duration.ofNanos(TimeUnit.SECONDS.toNanos(life) / 5 * 4));
      token = fresh;
    }
    return token;
  }

  void invalidate() {
    token = null;
  }
}
