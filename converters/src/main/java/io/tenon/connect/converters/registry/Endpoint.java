package io.tenon.connect.converters.registry;

import io.tenon.connect.core.config.OptionException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** One URL of a registry. {@link #toString} omits the login, so that error messages can show it. */
final class Endpoint {
  private final String address;
  private final @Nullable String login;

  private Endpoint(URI url) {
    String authority = url.getRawAuthority();
    int at = authority.lastIndexOf('@');
    address =
        (url.getScheme().toLowerCase(Locale.ROOT) + "://" + authority.substring(at + 1))
            + url.getRawPath().replaceFirst("/+$", "");
    login = url.getUserInfo();
  }

  /** The error for an invalid URL omits the URL, which may contain a password. */
  static List<Endpoint> parse(@Nullable Password urls) {
    List<Endpoint> endpoints = new ArrayList<>();
    for (String text : (urls == null ? "" : urls.value()).split(",", -1)) {
      if (!text.isBlank()) {
        endpoints.add(new Endpoint(url(RegistryOptions.URL, text)));
      }
    }
    return endpoints;
  }

  static void validate(String option, @Nullable Object urls) {
    parse((Password) urls);
  }

  static URI url(String option, String text) {
    try {
      URI url = new URI(text.strip());
      // A slash in a password ends the authority early, and would leave the rest of the password in
      // the path.
      if (url.getHost() != null
          && text.indexOf('@', text.indexOf(url.getRawAuthority()) + url.getRawAuthority().length())
              < 0
          && String.valueOf(url.getScheme()).matches("(?i)https?")) {
        return url;
      }
    } catch (URISyntaxException e) {
      throw notAUrl(option);
    }
    throw notAUrl(option);
  }

  URI resolve(String path) {
    return URI.create(address + path);
  }

  /** The {@code user:password} of the URL. */
  @Nullable String login() {
    return login;
  }

  @Override
  public String toString() {
    return address;
  }

  private static OptionException notAUrl(String option) {
    return new OptionException(
        option,
        "expected a URL such as https://registry:8081, with no underscore in its host, and with any"
            + " special characters in a login percent-encoded");
  }
}
