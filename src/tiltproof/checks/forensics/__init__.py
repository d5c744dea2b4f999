"""Is it a picture of a picture, or edited?"""
