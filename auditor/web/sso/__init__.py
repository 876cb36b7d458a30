"""Single sign-on. Allauth speaks the protocol, and none of its pages or accounts are used."""
