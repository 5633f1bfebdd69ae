"""Would someone who judged designs by the proxy task, or by opinion, have chosen wrongly?"""
